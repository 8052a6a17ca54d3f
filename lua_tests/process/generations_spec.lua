local lua = require("lua_tests.support.process").lua

local PRELUDE = [[
  local originals, h = require "lua_tests.support.originals", require "lua_tests.support.helpers"
  local function keys(source) return table.concat(h.sorted_keys(source), " ") end
  local function define() return Class(Class(h.nothing), function(self) self.x = 1 end, { x = h.nothing }) end
  local function traits_of(class)
    local object
    for _ = 1, 500 do object = class() end
    return table.concat({ keys(class), keys(class._base), keys(ClassRegistry[class]), keys(object._), keys(object._._ or {}),
      tostring(class.is_a == class._base.is_a), tostring(ClassRegistry[class].is_a == class._base.is_a),
      tostring(object:is_a(class._base)), tostring(rawget(_G, "ReloadedClass") ~= nil) }, " | ")
  end
]]

describe("install", function()
  for _, traits in ipairs({
    "nil",
    "{ extra_slot = true }",
    "{ extra_slot = true, own_is_a = true, no_is_class = true, no_is_instance = true }",
    "{ own_is_a = true, no_is_class = true }",
    "{ no_is_instance = true, no_reload = true }",
  }) do
    it("keeps an older class.lua's traits, for old and new classes: " .. traits, function()
      local output = lua(PRELUDE .. ([[
        assert((loadstring or load)(originals.older_source(%s), "@class.lua"))()
        local old, theirs = define(), Class
        local expected, globals, call = traits_of(old), keys(_G), getmetatable(old).__call
        local fastclass = require "fastclass"
        print(fastclass.install(), Class ~= theirs and Class == fastclass.Class, getmetatable(old).__call ~= call)
        assert(traits_of(old) == expected and traits_of(define()) == expected and keys(_G) == globals, traits_of(define()))
        assert(old()._._ == nil or old()._._[2] == define()()._._[2])]]):format(traits))
      assert.equal("2\ttrue\ttrue\n", output)
    end)
  end

  it("gives the older generation with no class.lua, and leaves a kept Class as it was", function()
    local output = lua(PRELUDE .. [[
      local fastclass = require "fastclass"
      local current = fastclass.Class
      print(fastclass.install({ generation = "older" }), fastclass.install(), fastclass.install({ generation = "older" }))
      print(traits_of(define()))
      print(fastclass(print).is_instance, current(print).is_instance ~= nil)]])
    local traits =
      "__index __newindex _base _ctor is_a | __index _ctor is_a | __index _ctor is_a | _ x | 2 | "
    assert.equal("0\t0\t0\n" .. traits .. "false | true | true | false\nnil\ttrue\n", output)
  end)

  it("keeps the extra slot of a pooled component", function()
    local output = lua(PRELUDE .. [[
      require("fastclass").install({ generation = "older" })
      local Type, entity = define(), require("fastclass.ecs").World():CreateEntity()
      Type.pool_limit = 1
      local first = entity:AddComponent(Type)
      entity:RemoveComponent(first)
      entity.world:Update(1)
      print(entity:AddComponent(Type) == first, keys(first._))]])
    assert.equal("true\t_ x\n", output)
  end)

  it("refuses a generation that is unknown, or is not the one in place", function()
    local attempt = 'print(select(2, pcall(require("fastclass").install, { generation = "%s" })))'
    assert.matches("^expected install%(%)", lua(attempt:format("newer")))
    local class_lua = 'dofile("lua_tests/model/class.lua") '
    assert.matches("changed nothing.*current generation", lua(class_lua .. attempt:format("older")))
  end)

  it("refuses a Class whose classes look up their base, as Rotwood's do", function()
    local output = lua([[
      dofile("lua_tests/model/class.lua")
      local copying = Class
      function Class(base, constructor)
        local class = copying(base, constructor)
        getmetatable(class).__index = type(base) == "table" and base or nil
        return class
      end
      print(select(2, pcall(require("fastclass").install)))]])
    assert.matches("^fastclass cannot replace the Class in place", output)
  end)
end)
