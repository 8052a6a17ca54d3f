local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

-- Counts the traces that are compiled, and prints each that is aborted for want of a feature inside fastclass.
-- The exception is passing on `...` in a trace that starts below `__call`, which class.lua cannot compile either.
local WATCH = [[
  local funcinfo, reasons = require("jit.util").funcinfo, require("jit.vmdef").traceerr
  local Class, compiled = require("fastclass").Class, 0
  local function watch()
    require("jit").attach(function(event, _, func, pc, reason)
      if event == "stop" then compiled = compiled + 1 end
      local place = event == "abort" and funcinfo(func, pc).loc or ""
      if place:find("fastclass") and reasons[reason]:find("NYI: bytecode") then
        local opcode = require("jit.util").funcbc(func, pc) % 256
        local name = require("jit.vmdef").bcnames:sub(opcode * 6 + 1, opcode * 6 + 6)
        if name ~= "VARG  " then print(place, name) end
      end
    end, "trace")
  end
  local function nothing() end
  local function define(count)
    local classes, root = {}, Class(nothing)
    function root:Method() return self.id end
    for position = 1, count do
      local source = "return function(self, id) self.id, self.f%d, self.unset = id, id, nil self.prop = id end"
      local props = position % 2 == 0 and { prop = nothing, other = nothing } or nil
      classes[position] = Class(Class(root), loadstring(source:format(position))(), props)
    end
    return classes, root
  end
  local function play(classes, root, steps)
    local kept, sum = {}, 0
    for step = 1, steps do
      local object = classes[step % #classes + 1](1)
      object.prop, kept[step % 64 + 1] = object.prop + 1, object
      if object:is_a(root) and not object:is_a(classes) and not object.absent then
        sum = sum + object:Method() + object.prop
      end
    end
    print(sum == steps * 3, compiled > 0)
  end
]]

describe("on LuaJIT", function()
  local it_on_luajit = h.it_if(h.is_luajit, "this is PUC Lua", it, pending)

  for _, classes in ipairs({ 2, 16, 1400 }) do
    it_on_luajit(("everything in fastclass can be compiled, with %d classes"):format(classes), function()
      local program = ("local classes, root = define(%d) watch() play(classes, root, 300000)"):format(classes)
      assert.equal("true\ttrue\n", lua(WATCH .. program))
    end)
  end

  it_on_luajit("recording instances stays compiled", function()
    local program =
      'require("fastclass.tracking").start() local classes, root = define(16) watch() play(classes, root, 300000)'
    assert.equal("true\ttrue\n", lua(WATCH .. program))
  end)

  it_on_luajit("constructors get their own arguments, wherever a trace starts", function()
    local program = [[
      local values, given, wrong, classes = { print, type, {}, {}, 1, 2 }, {}, 0, {}
      local function check(_, a, b, c)
        wrong = wrong + ((a ~= given[1] or b ~= given[2] or c ~= given[3]) and 1 or 0)
      end
      for position = 1, 300 do classes[position] = Class(check) end
      for step = 1, 300000 do
        local class, count = classes[step % #classes + 1], math.random(0, 3)
        for position = 1, 3 do given[position] = position <= count and values[math.random(8)] or nil end
        class(unpack(given, 1, count))
      end
      print(wrong)]]
    assert.equal("0\n", lua(WATCH .. program))
  end)

  -- With class.lua, this never ends on Debian 12's LuaJIT.
  it_on_luajit("a finalizer can construct with props that the compiled loop has not met", function()
    local program = [[
      local Named = Class(nothing, nil, { a = nothing, b = nothing, c = nothing })
      local Odd = Class(nothing, nil, { a = nothing, [1.5] = nothing, [true] = 1, d = false })
      for _ = 1, 300 do Named() end
      getmetatable(newproxy(true)).__gc = function() print(Odd()._[true][2]) end
      collectgarbage()]]
    assert.equal("1\n", lua(WATCH .. program, { LUA = "timeout 20 " .. os.getenv("LUA") }))
  end)

  -- Only a few of the traces that have this instruction crash, so the spec looks for the instruction itself.
  local is_beta3 = h.is_luajit and rawget(_G, "jit").version == "LuaJIT 2.1.0-beta3"
  h.it_if(is_beta3, "only LuaJIT 2.1.0-beta3 miscompiles ITERN", it, pending)(
    "no loop of templates, the ECS or recording is compiled with ITERN",
    function()
      local program = [[
        local util, names = require("jit.util"), require("jit.vmdef").bcnames
        local ecs, template = require("fastclass.ecs"), require("fastclass.template")
        local tracking = require("fastclass.tracking")
        local found = {}
        require("jit").attach(function(_, func, pc)
          local opcode = pc >= 0 and util.funcbc(func, pc) % 256
          if opcode and names:sub(opcode * 6 + 1, opcode * 6 + 6) == "ITERN " then
            found[util.funcinfo(func).source] = true
          end
        end, "record")

        local Health = Class(function(self) self.current = 1 end, nil, { current = nothing, most = nothing })
        Health.pool_limit = 8
        local inherited = setmetatable({ near = 1, far = 2 }, { __index = { speed = 3, turn = 4 } })
        local script = { Properties = { size = 1, name = "", range = inherited, path = { 1, 2, loop = true } } }
        local options = { Properties = { size = 2, name = "a", range = { near = 5 }, path = { 3, 4, loop = false } } }
        local world = ecs.World()
        tracking.start({ report = false })
        for _ = 1, 2000 do
          template.spawn(script, options)
          local entity = world:CreateEntity()
          entity:AddComponent(Health)
          world:CreateEntity(script, options)
          world:RemoveEntity(entity)
          tracking.count(Health)
          for _ in pairs(options.Properties) do end
        end
        world:Clear()
        for source in pairs(found) do print(source) end]]
      -- The program's own loop shows that the instruction is noticed.
      assert.equal("=(command line)\n", lua(WATCH .. program))
    end
  )

  it_on_luajit("temporary instances are not allocated", function()
    local program = [[
      local source = [=[
        local Vector = require("fastclass").Class(function(self, x, y, z) self.x@, self.y@, self.z@ = x, y, z end)
        for _ = 1, 5000 do Vector(1, 2, 3) end
        return function(sum) for step = 1, 100000 do sum = sum + Vector(step, 1, 2).x@ end return sum end]=]
      local most = 0
      collectgarbage("stop")
      for suffix = 1, 20 do
        -- Strings hash by the order in which they are made, so this has some of the fields collide.
        local made = { "x" .. suffix }
        for other = 1, suffix do made[other + 1] = suffix .. "_" .. other end
        local add_up = loadstring((source:gsub("@", suffix)))()
        jit.flush()
        local before = collectgarbage("count")
        assert(add_up(0) == 5000050000)
        most = math.max(most, collectgarbage("count") - before)
      end
      print(most < 1000 or most)]]
    assert.equal("true\n", lua(program))
  end)

  for name, case in pairs({
    ["a few classes that hold tables"] = "3, '{}'",
    ["many classes of numbers"] = "10, '1'",
    ["many classes that hold tables"] = "12, '{}'",
  }) do
    it_on_luajit("a loop allocates no temporary instances of " .. name, function()
      local program = [[
        local classes, calls = {}, {}
        for position = 1, count do
          local class = Class(loadstring("return function(self, x) self.x = x self.y = " .. value .. " self.z = x end")())
          for _ = 1, 5000 do class(1) end
          classes["c" .. position] = class
          calls[position] = ("+ classes.c%d(step).x"):format(position)
        end
        local source = "local sum, classes = 0, ... for step = 1, 100000 do sum = sum %s end return sum"
        local add_up = loadstring(source:format(table.concat(calls, " ")))
        jit.flush()
        collectgarbage("stop")
        local before = collectgarbage("count")
        assert(add_up(classes) == count * 5000050000)
        local kilobytes = collectgarbage("count") - before
        print(kilobytes < 1000 or kilobytes)]]
      assert.equal("true\n", lua(WATCH .. "local count, value = " .. case .. program))
    end)
  end

  it_on_luajit("a loop allocates no temporary instances that have more fields than earlier ones", function()
    local program = [[
      local Point = Class(function(self, x, z) self.x = x if z then self.z = z end end)
      for step = 1, 1000 do Point(step) end
      collectgarbage("stop")
      local before, sum = collectgarbage("count"), 0
      for step = 1, 100000 do sum = sum + Point(step, 2).z end
      print(sum, collectgarbage("count") - before < 1000)]]
    assert.equal("200000\ttrue\n", lua(WATCH .. program))
  end)

  for name, prelude in pairs({
    ["the compiler is off at load"] = 'jit.off() require("fastclass") jit.on() ',
    ["the global jit is hidden at load"] = 'local hidden = jit jit, package.loaded.jit = nil require("fastclass") '
      .. "package.loaded.jit = hidden ",
  }) do
    it_on_luajit("the __index that suits LuaJIT is chosen when " .. name, function()
      -- The one for stock Lua would ask this object's metatable for `_`.
      local program = [[
        local index, asked = require("fastclass").Class(nil, nil, {}).__index, false
        pcall(index, setmetatable({}, { __index = function() asked = true end }), "key")
        print(asked)]]
      assert.equal("false\n", lua(prelude .. program))
    end)
  end

  -- Prints the instance's last field, and the bytes that it had when its constructor began.
  local STARTING_SIZE = [[
    local count, before, bytes = collectgarbage, 0, 0
    local class = require("fastclass").Class(function(self)
      bytes = (count("count") - before) * 1024
      self.a, self.b, self.c, self.d, self.e, self.f, self.g, self.h = 1, 2, 3, 4, 5, 6, 7, 8
    end)
    class() count("stop") before = count("count")
    print(class().h, bytes > 8 * 24)]]

  for name, prelude in pairs({
    ["by default"] = "",
    ["with the compiler off"] = "jit.off() ",
    ["with the global jit hidden"] = "jit, package.loaded.jit = nil ",
    ["without the debug library"] = "debug, package.loaded.debug = nil ",
  }) do
    it_on_luajit("an instance starts at its final size " .. name, function()
      assert.equal("8\ttrue\n", lua(prelude .. STARTING_SIZE))
    end)
  end

  it_on_luajit("construction is that of class.lua without jit.util, or without a way to compile", function()
    local no_util = 'package.loaded["jit.util"], package.preload["jit.util"] = nil '
    assert.equal("8\tfalse\n", lua(no_util .. STARTING_SIZE))
    local only_file = { LUA_PATH = "./build/?.lua", LUA_CPATH = "" }
    local no_load = "load, loadstring = nil "
    assert.equal("8\tfalse\n", lua(no_load .. STARTING_SIZE, only_file))
  end)

  it_on_luajit("a compiled loop sees the upvalue props replaced, and recording start", function()
    local program = [[
      local h, tracking = require "lua_tests.support.helpers", require "fastclass.tracking"
      local class, kept = Class(function(self) self.only = 1 end), {}
      local function with_slots()
        local count = 0
        for position = 1, 500 do
          kept[position] = class()
          count = count + (rawget(kept[position], "_") and 1 or 0)
        end
        return count
      end
      local before, call = with_slots(), getmetatable(class).__call
      debug.setupvalue(call, h.upvalue(call, "props"), {})
      tracking.start({ report = false })
      print(before, with_slots(), tracking.count(class))]]
    assert.equal("0\t500\t500\n", lua(WATCH .. program))
  end)

  it_on_luajit("classes with the same keys share compiled code, which goes with the last of them", function()
    local program = [[
      local h = require "lua_tests.support.helpers"
      local function define(key) return Class(h.evaluate("return function(self) self." .. key .. " = 1 end")) end
      local function code_of(class)
        for position = 1, 9 do
          local constant = require("jit.util").funck(getmetatable(class).__call, -position)
          if type(constant) == "table" then return constant end
        end
      end
      local first = define("x")
      h.collect()
      print(type(code_of(first)), code_of(first) == code_of(define("x")), code_of(first) == code_of(define("y")))
      local function define_many(prefix) for key = 1, 2000 do define(prefix .. key)() end end
      define_many("a")
      print(h.bytes_kept(function() define_many("b") end) < 2000 * 100)]]
    assert.equal("table\ttrue\tfalse\ntrue\n", lua(WATCH .. program))
  end)

  it_on_luajit("everything works with the compiler off, from before loading or after", function()
    local program = "local classes, root = define(16) watch() play(classes, root, 9000)"
    assert.equal("true\tfalse\n", lua("jit.off() " .. WATCH .. program))
    assert.equal("true\tfalse\n", lua(WATCH .. "jit.off() " .. program))
  end)
end)
