-- Cases that have broken other native modules, and need a fresh state.
local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

local USE = [[
  local class = fastclass(function(self, x) self.x = x end, nil, { x = function() end })
  for round = 1, 100 do assert(class(round).x == round and class():is_a(class)) end
  print "ok"
]]

describe("fastclass survives", function()
  it("a first require inside a coroutine that is then collected", function()
    assert.equal(
      "ok\n",
      lua([[
      local fastclass = coroutine.wrap(function() return (require "fastclass") end)()
      collectgarbage() collectgarbage()
    ]] .. USE)
    )
  end)

  it("being required again after package.loaded was cleared", function()
    assert.equal(
      "ok\n",
      lua([[
      local first = require "fastclass"
      local old = first(print, nil, {})
      package.loaded.fastclass = nil
      collectgarbage()
      local fastclass = require "fastclass"
      assert(fastclass.ClassRegistry[old] and fastclass(print, nil, {}).__index == old.__index)
    ]] .. USE)
    )
  end)

  it("a finalizer that outlives the library when the state closes", function()
    assert.equal(
      "2\n",
      lua([[
      local object
      Last = require("lua_tests.support.helpers").finalizable(function() object.x = 2 print(object.x) end)
      object = require("fastclass")(nil, nil, { x = function() end })()
    ]])
    )
  end)

  it("a host with no io, os or debug library", function()
    assert.equal(
      "ok\n",
      lua([[
      io, os, debug, load, loadstring, coroutine = nil
      package.loaded.io, package.loaded.os, package.loaded.debug = nil
      local fastclass, tracking = require "fastclass", require "fastclass.tracking"
      assert(fastclass.install() == 0)
      tracking.start()
      Kept = { Class(function() end)() }
      assert(tracking.census()[1].count == 1 and tracking.why(Kept[1]) == "Kept[1]")
    ]] .. USE)
    )
  end)

  it("errors that pass through its native frames", function()
    assert.equal(
      "ok\n",
      lua([[
      local real = setmetatable
      setmetatable = function() error({}) end
      assert(type(select(2, pcall(require, "fastclass"))) == "table")
      setmetatable, package.loaded.fastclass = real, nil
      local fastclass = require "fastclass"
    ]] .. USE)
    )
  end)

  local is_native = os.getenv("SUBJECT") ~= "file"
  h.it_if(is_native, "one Lua file cannot be found under two names", it, pending)(
    "a submodule being required first",
    function()
      assert.equal(
        "ok\n",
        lua([[
      require("fastclass.tracking").start()
      local fastclass = require "fastclass"
      local object = fastclass(function() end)()
      assert(require("fastclass.tracking").count(getmetatable(object)) == 1)
    ]] .. USE)
      )
    end
  )

  local hides_upvalues = h.is_puc51 and require("fastclass").engine == "direct"
  local it_with_upvalues =
    h.it_if(not hides_upvalues, "Lua 5.1 cannot reach the upvalues of C functions", it, pending)

  it_with_upvalues("its functions' upvalues being replaced with anything", function()
    assert.equal(
      "true\n",
      lua([[
      local fastclass = require("fastclass")
      local class = fastclass(function(self) self.x, self.y, self.z = 1, 2, 3 end, nil, { x = function() end })
      for _ = 1, 40 do class() end
      local function use() local object = class() object.x = object.absent return object:is_a(object) end
      -- Lua's own functions are left whole: LuaJIT trusts the upvalues of its `type`, and would crash.
      local is_builtin, replaced = {}, { C = 0, Lua = 0 }
      for _, value in pairs(_G) do is_builtin[value] = true end
      local function vandalize(closure, depth)
        if is_builtin[closure] then return end
        for position = 1, 255 do
          local name, original = debug.getupvalue(closure, position)
          if not name then return end
          if type(original) == "function" and depth > 0 then vandalize(original, depth - 1) end
          for _, junk in ipairs { false, 5, "text", {}, { 1, 2, 3, 4 }, { wait = 9, template = class }, io.stdout } do
            debug.setupvalue(closure, position, junk)
            pcall(use)
          end
          debug.setupvalue(closure, position, original)
          local kind = debug.getinfo(closure, "S").what
          replaced[kind] = replaced[kind] + 1
        end
      end
      for _, closure in ipairs { class.__index, class.__newindex, class.is_a, getmetatable(class).__call } do
        vandalize(closure, 1)
      end
      print(replaced[fastclass.engine == "direct" and "C" or "Lua"] > 10)
    ]])
    )
  end)
end)
