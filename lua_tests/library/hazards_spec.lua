-- Cases that have broken other native modules and class libraries. Those that need a fresh state
-- are in process/hazards_spec.lua.
local h = require("lua_tests.support.helpers")
local fastclass = require("fastclass")
local Class, nothing = fastclass.Class, h.nothing

describe("fastclass survives", function()
  it("20,000 classes #slow", function()
    local root, classes = Class(nothing), {}
    for position = 1, 20000 do
      classes[position] = Class(root, nothing, { prop = nothing })
      classes[position].position = position
    end
    for position, class in ipairs(classes) do
      local object = class()
      assert(object.position == position and object:is_a(root) and not object:is_a(classes[position + 1]))
      fastclass.ReloadedClass(class)
    end
  end)

  it("a stack that is reallocated during a setter", function()
    local seen
    local object = Class(nothing, nil, {
      x = function(self, new, old)
        h.deepen(300)
        collectgarbage()
        seen = { self, new, old }
      end,
    })()
    for round = 1, 3 do
      coroutine.wrap(function()
        object.x = { round }
      end)()
      assert.same({ object, { round }, round > 1 and { round - 1 } or nil }, seen)
    end
  end)

  it("finalizers that edit props and objects in mid-construction #slow", function()
    local props = { kept = nothing }
    local class = Class(function(self)
      self.field, self.kept = 1, {}
    end, nil, props)
    local latest, finalized = class(), 0
    local function meddle()
      finalized = finalized + 1
      props["extra" .. finalized % 7] = finalized % 3 == 0 and nothing or nil
      latest.kept, latest[finalized % 5] = { finalized }, class()
    end
    local problems = 0
    for _ = 1, 20000 do
      h.finalizable(meddle)
      local succeeded, result = pcall(class)
      if succeeded then
        latest = result
        assert(latest.field == 1 and type(latest.kept) == "table")
      else
        -- Adding a key during a traversal may skip keys or raise this, with class.lua too.
        problems = problems + 1
        assert.matches("invalid key to .next.", result)
      end
    end
    h.collect()
    assert.is_true(finalized >= 19999 and problems < 2000)
  end)

  it("debug hooks that touch objects in mid-operation #slow", function()
    local class = Class(function(self)
      self.field, self.x = 1, 2
    end, nil, { x = nothing })
    local object, calls = class(), 0
    debug.sethook(function()
      calls = calls + 1
      object._ = { x = { object.x, nothing } }
      object[calls % 9], class[calls % 50] = calls % 2 == 0 and class() or nil, calls
      collectgarbage("step", 0)
    end, "crl", 3)
    local sum = 0
    for _ = 1, 200 do
      object.x = 2
      sum = sum + class().x + object.x + (object:is_a(class) and object.field)
    end
    debug.sethook()
    assert.same({ 1000, true }, { sum, calls > 200 })
  end)

  it("a setter that writes its own key for ever #slow", function()
    local object = Class(nothing, nil, {
      x = function(self, new)
        self.x = new + 1
      end,
    })()
    assert.matches("stack overflow", h.error_of(getmetatable(object).__newindex, object, "x", 1))
    assert.is_true(object.x >= 90)
  end)

  it("a read from an object without slots, whose own __index is asked for them", function()
    local class = Class(nothing, nil, {})
    for _, key in ipairs({ "field", "_" }) do
      assert.matches("attempt to index", h.error_of(class.__index, setmetatable({}, class), key))
    end
  end)

  it("finalizers that edit a table while it is copied #slow", function()
    local clone, list = h.part("cocos").clone, nil
    local function add_fields()
      rawset(rawset(list, "b", true), "c", true)
    end
    for round = 1, 30000 do
      list = { [1] = ("x"):rep(round % 97), [2] = true, [3] = true, a = true }
      h.finalizable(add_fields)
      -- In Lua, `Class` copies its base as class.lua does.
      local copy = (round % 8 > 0 or fastclass.engine == "lua") and clone(list) or Class(list)
      fastclass.ReloadedClass(copy)
      assert(copy[1] and copy[2] and copy[3] and copy.a, "the copy lost what was there all along")
    end
  end)

  -- A hook stands in for the finalizer, so that the keys come at each instruction in turn. On LuaJIT a finalizer
  -- can run only where a table is made, so the values are tables.
  it("keys that are added to a table at any point while Lua copies it", function()
    local copy_in_lua = h.internal("support.deep_copy").in_lua
    for instructions = 1, 300 do
      local list = { [1] = {}, [2] = {}, [3] = {}, a = {} }
      debug.sethook(function()
        list.b, list.c = true, true
      end, "", instructions)
      local copy = copy_in_lua(list)
      debug.sethook()
      assert(copy[1] and copy[2] and copy[3] and copy.a, "the copy lost what was there all along")
    end
  end)

  it("copying an emptied table, without its room #slow", function()
    local emptied = {}
    for _, value in ipairs({ true, false }) do
      for position = 1, 20000 do
        emptied[position], emptied[position + 0.5] = value or nil, value or nil
      end
    end
    for _, copy in ipairs({ h.part("cocos").clone, Class }) do
      assert.is_true(20000 > h.bytes_kept(function()
        return copy(emptied)
      end))
    end
  end)

  it("a field named like a method", function()
    local class = Class(function(self)
      self.is_a, self.Method, self._ctor, self.__index = 1, 2, 3, 4
    end, nil, { Method = nothing })
    class.Method = print
    local object = h.warmed(class)()
    assert.same({ 1, 2, 3, 4 }, { object.is_a, object.Method, object._ctor, object.__index })
    assert.same({ print, true }, { class.Method, class.is_instance(object) })
  end)

  it("a class that holds its own instances", function()
    local class = h.warmed(Class(nothing, nil, {}))
    class.ZERO = class()
    class.ZERO.itself = class.ZERO
    local child = Class(class, nothing, {})
    assert.equal(class.ZERO, child().ZERO.ZERO.itself)
  end)
end)

describe("separate states", function()
  local has_host, host = pcall(require, "host")
  local it_on_host =
    h.it_if(has_host and host.run_states, "only lua_tests/hosts/host.c can open states", it, pending)

  local PROGRAM = [[
    -- Made first, so that it is finalized after the library has been released.
    local object
    local function finalize() object.x = object.x + 1 end
    local last = newproxy and newproxy(true) or setmetatable({}, { __gc = finalize })
    getmetatable(last).__gc = finalize
    Last = last
    local class = require("fastclass")(function(self, x) self.x = x end, nil, { x = function() end })
    require("fastclass.tracking").start()
    for round = 1, 100 do object = class(round) assert(object.x == round) end
    assert(require("fastclass.tracking").why(Last) == "Last")
  ]]

  for _, threads in ipairs({ 1, 4 }) do
    it_on_host(("open and close on %d threads, and leak nothing #slow"):format(threads), function()
      assert.same({ 0, 0 }, { host.run_states(PROGRAM, threads, 25) })
      assert.equal(threads, (host.run_states("error()", threads, 1)))
    end)
  end
end)
