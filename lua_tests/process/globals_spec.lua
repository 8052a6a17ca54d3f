-- Games and sandboxes remove, replace and reuse globals, before loading and after.
local lua = require("lua_tests.support.process").lua

local PRELUDE = [[
  local G, error, next, require, rawset, tostring, write = _G, error, next, require, rawset, tostring, io.write
  local function print(first, second) write(tostring(first), second ~= nil and "\t" .. tostring(second) or "", "\n") end
  local NEEDED = { assert = 1, getmetatable = 1, pairs = 1, rawget = 1, rawset = 1, setmetatable = 1, type = 1, _G = 1 }
  local function forbidden() G.was_called = true error("forbidden") end
  local function replace(value, kept)
    for name in next, G do
      if not (kept[name] or name == "package") then rawset(G, name, value) end
    end
  end
  local function construct(Class)
    local seen = 0
    local Health = Class(Class(function() end), function(self, n) self.max, self.current = n, n end,
      { current = function() seen = seen + 1 end })
    for n = 1, 2000 do seen = Health(n).current == n and Health(n):is_a(Health._base) and seen or -1 end
    print(seen)
  end
]]

describe("construction needs only what class.lua does", function()
  for _, value in ipairs({ "nil", "true", '"text"', "{}" }) do
    it("with every other global set to " .. value .. " before loading", function()
      assert.equal(
        "4000\n",
        lua(PRELUDE .. ("replace(%s, NEEDED) construct(require('fastclass').Class)"):format(value))
      )
    end)
  end

  for _, value in ipairs({ "nil", "true", "forbidden" }) do
    it("with every global but pairs set to " .. value .. " after loading, also in the submodules", function()
      local program = [[
        local Class = require("fastclass").Class
        replace(%s, { pairs = true })
        construct(Class)
        local cocos, tracking = require("fastclass.cocos"), require("fastclass.tracking")
        local world, Tag = require("fastclass.ecs").World(), cocos.class("Tag", cocos.class("A"), cocos.class("B"))
        world:AddSystem({ Tag }, function(_, tag) print(tag.entity.Properties.speed, cocos.iskindof(tag, "B")) end)
        world:CreateEntity({ Properties = { speed = 1 } }, { Properties = { speed = "2.5" } }):AddComponent(Tag)
        world:Update(1)
        G.World = world
        print(tracking.why(world), tracking.leaks(function(object) return object.class == Tag end)[1].name)]]
      assert.equal("4000\n2.5\ttrue\nWorld\tTag\n", lua(PRELUDE .. program:format(value)))
    end)
  end

  it("with compiling forbidden, or `load` a function of the game's", function()
    local program = [[
      load, loadstring = forbidden, forbidden
      local Class = require("fastclass").Class
      construct(Class)
      local world, Tag = require("fastclass.ecs").World(), Class(function() end)
      local added, problem = pcall(world.AddSystem, world, { Tag }, print)
      print(G.was_called, added or problem:find("needs Lua's own load") ~= nil)]]
    assert.equal("4000\nnil\ttrue\n", lua(PRELUDE .. program))
  end)
end)

describe("a replaced pairs lists the props", function()
  local REPLACE = [[
    local stock = pairs
    pairs = function(source) return stock(source.hidden and { shown = source.shown } or source) end ]]
  local DEFINE = [[
    local Thing = require("fastclass").Class(function() end, nil, { shown = print, hidden = print })
    for _ = 1, 1000 do Thing() end ]]
  local CHECK = "for _ = 1, 1000 do assert(Thing()._.shown and not Thing()._.hidden) end print('ok')"

  it("from before loading", function()
    assert.equal("ok\n", lua(REPLACE .. DEFINE .. CHECK))
  end)

  it("of a class that is in use", function()
    assert.equal("ok\n", lua(DEFINE .. REPLACE .. CHECK))
  end)
end)
