local lua = require("lua_tests.support.process").lua

-- Runs class.lua, with one piece of its text replaced if `edit` says so, and then `code`.
local function after_class_lua(code, edit)
  return lua(([[
    local originals = require "lua_tests.support.originals"
    local source = originals.read(originals.class_path())
    %s
    assert((loadstring or load)(source, "@class.lua"))()
    require "lua_tests.support.strict"
    local fastclass = require "fastclass"
    local function nothing() end
    local ours = fastclass(nothing, nil, {})
    local function upvalue(closure, wanted)
      for position = 1, 255 do
        local name, value = debug.getupvalue(closure, position)
        if name == wanted then return value end
      end
    end
    %s
  ]]):format(edit or "", code))
end

describe("install over a running class.lua", function()
  it("upgrades its classes and their live instances in place, and counts them", function()
    assert.equal(
      "2\t0\n",
      after_class_lua([[
      local written, registry = {}, ClassRegistry
      local props = { x = function(_, new) written[#written + 1] = new end }
      local Base = Class(nil, setmetatable({ {}, {}, 100, false }, { __call = nothing }))
      local Child = Class(Base, function(self) self.x = 1 end, props)
      local object, old_call = Child(), getmetatable(Child).__call
      print(fastclass.install(), fastclass.install())

      assert(ClassRegistry == registry and fastclass.ClassRegistry == registry and registry[ours])
      assert(Class == fastclass.Class and addsetter == fastclass.addsetter and registry[Class(nothing)])
      assert(Child.__index == ours.__index and Child.__newindex == ours.__newindex and Base.__index == Base)
      assert(Base.is_a == ours.is_a and registry[Child].is_a == ours.is_a)
      assert(getmetatable(Child).__call ~= old_call and upvalue(getmetatable(Child).__call, "props") == props)
      assert(getmetatable(Base()) == Base)
      object.x = 2
      assert(object.x == 2 and object:is_a(Base) and Child().x == 1 and table.concat(written) == "121")

      local tracking = require "fastclass.tracking"
      tracking.start()
      object = Child()
      assert(tracking.count(Child) == 1)
    ]])
    )
  end)

  it("leaves alone what someone else replaced", function()
    assert.equal(
      "3\n",
      after_class_lua([[
      local Patched, Lender, Borrower = Class(nothing, nil, {}), Class(nothing), Class(nothing)
      Patched.__index, Patched.__newindex, Patched.is_a, getmetatable(Patched).__call = print, print, print, print
      getmetatable(Borrower).__call = getmetatable(Lender).__call
      removesetter = print
      print(fastclass.install())
      assert(Patched.__index == print and Patched.__newindex == print and Patched.is_a == print)
      assert(getmetatable(Patched).__call == print and getmetatable(Borrower()) == Lender and removesetter == print)
    ]])
    )
  end)

  local function refusal(prepare, edit)
    return after_class_lua(prepare .. [[
      local function snapshot()
        local state = {}
        for _, source in ipairs { _G, package.loaded, ClassRegistry or {}, fastclass.ClassRegistry } do
          for key, value in pairs(source) do state[#state + 1] = tostring(key) .. tostring(value) end
        end
        table.sort(state)
        return table.concat(state)
      end
      local before = snapshot()
      print(select(2, pcall(fastclass.install)))
      assert(snapshot() == before)
    ]], edit)
  end

  it("refuses a Class with a slot of its own, saying why and changing nothing", function()
    assert.matches(
      "changed nothing: with it an instance's `_` has the slots {prop, spy}, but by the contract .* {prop}\n$",
      refusal("", 'source = source:gsub("%._ = {}", "._ = { spy = {} }")')
    )
  end)

  it("refuses a Class with other keys", function()
    assert.matches(
      "with it a class has the keys .*is_klass.*\n$",
      refusal("", 'source = source:gsub("%.is_class", ".is_klass")')
    )
  end)

  it("refuses a Class of another kind", function()
    assert.matches("it is not class.lua's.*it\n$", refusal("Class = setmetatable({}, { __call = Class }) "))
    assert.matches(
      "with it a test fails with .*no such luck.*\n$",
      refusal("Class = function() error 'no such luck' end ")
    )
  end)

  it("refuses a Class that a mod has wrapped", function()
    assert.matches(
      "wrapped or patched.*earlier\n$",
      refusal("local old = Class Class = function(...) return old(...) end ")
    )
  end)
end)
