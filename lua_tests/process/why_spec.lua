-- In a process of its own, since a test framework holds on to a great deal.
local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

-- `setup` runs in a function that is given the object to look for.
local function why(setup)
  local output = lua(([[
    require "fastclass"
    local why, object = require("fastclass.tracking").why, {}
    local function weak(mode, contents) return setmetatable(contents, { __mode = mode }) end
    ;(function(object) %s end)(object)
    io.write(tostring(why(object)))
  ]]):format(setup))
  return output
end

describe("why", function()
  it("gives the shortest chain of fields", function()
    assert.equal("TheWorld.den[7]", why("TheWorld = { den = { [7] = object }, a = { b = { c = object } } }"))
    assert.equal("Direct", why("Direct = object"))
    assert.equal("registry.kept", why("debug.getregistry().kept = object"))
  end)

  it("writes every key as text", function()
    assert.equal(
      '_G["a b"]["end"][true][1.5]["\\"\\010"]',
      why([[_G["a b"] = { ["end"] = { [true] = { [1.5] = { ['"\n'] = object } } } }]])
    )
    assert.equal("Map[<table>]", why("Map = { [setmetatable({}, { __tostring = error })] = object }"))
  end)

  it("follows keys, metatables and upvalues", function()
    assert.equal("Set -> key", why("Set = { [object] = true }"))
    assert.equal("Thing -> metatable", why("Thing = setmetatable({}, object) object.__metatable = 1"))
    assert.equal(
      "TheWorld.listeners.death -> upvalue captured[1]",
      why("local captured = { object } TheWorld = { listeners = { death = function() return captured end } }")
    )
  end)

  it("follows environments and user values", function()
    if _VERSION == "Lua 5.1" then
      assert.equal("Code -> environment", why("Code = setfenv(function() end, object)"))
      assert.equal("Data -> environment", why("Data = newproxy() debug.setfenv(Data, object)"))
    else
      assert.equal("Code -> upvalue _ENV", why("Code = load('return x', '', 't', object)"))
      -- From 5.4 on, a file has no room for a user value.
      if _VERSION < "Lua 5.4" then
        assert.equal("Data -> user value 1", why("Data = debug.setuservalue(io.tmpfile(), object)"))
      end
    end
  end)

  it("follows the locals of a suspended coroutine", function()
    local setup =
      "Task = coroutine.create(function(prey) (function() coroutine.yield() end)() return prey end)"
    assert.equal("Task -> local prey", why(setup .. " coroutine.resume(Task, object)"))
  end)

  it("starts at the metatables of whole types too", function()
    assert.equal("the metatable of every number.held", why("debug.setmetatable(0, { held = object })"))
    assert.equal("the metatable of nil.held", why("debug.setmetatable(nil, { held = object })"))
  end)

  local sees_varargs = not (h.is_puc51 and require("fastclass").engine ~= "direct")
  h.it_if(sees_varargs, "the debug library of 5.1 does not list them", it, pending)(
    "follows a coroutine's extra arguments",
    function()
      local setup =
        "Task = coroutine.create(function(...) coroutine.yield() return ... end) coroutine.resume(Task, object)"
      assert.matches("^Task %-> ", why(setup))
    end
  )

  it("leaves out the holders and the globals that it is told to", function()
    local setup =
      "Mine, Near, Far = object, { object }, { { object } } io.write(why(object, { 'Mine', Near }), ' ')"
    assert.equal("Far[1][1] Mine", why(setup))
  end)

  it("is not upset by finalizers that edit tables, or by a debug library that is patched later", function()
    assert.equal(
      "Cache.object",
      why([[
      local finalizable, serial = require("lua_tests.support.helpers").finalizable, 0
      local function rebuild()
        for key in next, Cache do Cache[key] = nil end
        for _ = 1, 300 do serial = serial + 1 Cache[serial + 0.5] = {} end
        Cache.object = object
        finalizable(rebuild)
      end
      Cache = {} rebuild()
      for name in pairs(debug) do debug[name] = error end
      for _ = 1, 50 do assert(why(object) == "Cache.object") end]])
    )
  end)

  it("is nil for what only weak references and the caller hold", function()
    assert.equal("nil", why(""))
    assert.equal(
      "nil",
      why("A, B, C = weak('k', { [object] = 1 }), weak('v', { object }), weak('kv', { [object] = object })")
    )
    assert.equal(
      "nil",
      why(
        "coroutine.wrap(function() local held = object Task = coroutine.running() assert(not why(held)) end)()"
      )
    )
  end)

  it("follows the strong half of a weak table", function()
    assert.equal("Cache.name", why("Cache = weak('k', { name = object })"))
    assert.equal("Cache -> key", why("Cache = weak('v', { [object] = 1 })"))
    assert.equal("Cache[<table>]", why("Far = { { { {} } } } Cache = weak('k', { [Far[1][1][1]] = object })"))
    -- Before 5.2 such a value really is held, whatever becomes of its key.
    assert.equal(
      _VERSION == "Lua 5.1" and "Cache[<table>]" or "nil",
      why("Cache = weak('k', { [object] = object })")
    )
  end)

  it("runs no metamethod", function()
    assert.equal(
      "Trap.inner",
      why([[
      local traps = { __index = error, __pairs = error, __len = error, __eq = error, __tostring = error }
      Trap = setmetatable({ inner = setmetatable(object, traps), other = setmetatable({}, traps) }, traps)
    ]])
    )
  end)

  it("gives the ends of a chain 300,000 tables long #slow", function()
    local chain = why("Chain = object for _ = 1, 300000 do Chain = { Chain } end")
    assert.equal("Chain" .. ("[1]"):rep(10) .. " ... " .. ("[1]"):rep(12), chain)
  end)

  it("wants an object", function()
    require("fastclass")
    assert.matches("expected a table, .* got string", h.error_of(require("fastclass.tracking").why, "text"))
  end)
end)

-- In a new process, as only a program's first classes are sure to have their origin noted.
describe("a class whose constructor has been wrapped", function()
  it("keeps its name", function()
    local output = lua([[
      local source = "local Health = require('fastclass')(function() end)\nfunction Health:Heal() end\nreturn Health"
      local Health = (loadstring or load)(source)()
      local old = Health._ctor
      Health._ctor = function() old() end
      Kept = Health()
      for _, row in ipairs(require("fastclass.tracking").scan()) do
        if row.class == Health then print(row.name) end
      end]])
    assert.equal("Health\n", output)
  end)
end)

describe("examples/leak.lua", function()
  it("finds the class that leaks, and what holds it", function()
    local output = lua('dofile("examples/leak.lua")')
    assert.matches("^count  class   source\n   50  Spider  examples/leak.lua:%d+\n", output)
    assert.matches("\nTheWorld.listeners.nightfall%[%d+%] %-> upvalue self\n$", output)
  end)
end)

describe("HandleClassInstanceTracking", function()
  it(
    "prints the top ten every ClassTrackingInterval frames, under strict.lua, while tracking is on",
    function()
      local output = lua([[
      require "lua_tests.support.strict"
      require("fastclass").install()
      local tracking, kept = require "fastclass.tracking", {}
      local function frames(count) for _ = 1, count do HandleClassInstanceTracking() end end
      frames(200)
      ;(function() tracking.start() ClassTrackingInterval = 3 end)()
      for size = 1, 12 do
        local class = (rawget(_G, "loadstring") or load)(("local C%d = Class(function() end) return C%d"):format(size, size))()
        for _ = 1, size do kept[#kept + 1] = class() end
      end
      frames(5)
      tracking.stop()
      frames(200)
    ]])
      local lines = {}
      for rank = 1, 10 do
        lines[rank] = ("%d : C%d - %d\n"):format(rank, 13 - rank, 13 - rank)
      end
      local rule = ("-"):rep(108) .. "\n"
      assert.equal(rule .. table.concat(lines) .. rule, output)
    end
  )
end)
