-- c_profile, under a few lines that stand for the game, and with a clock that only `spend` moves.
local h = require("lua_tests.support.helpers")
local process = require("lua_tests.support.process")

-- The mod has only the single file, whatever engine the other specs run on.
local function lua(code)
  return process.lua(code, { FASTCLASS_ENGINE = "" })
end

-- `WORK(ms)` is replaced by a loop that takes that long, so that the hook finds the function that has it.
local function play(code)
  local prelude = [=[
    dofile("lua_tests/support/game.lua") start() forget()
    run([[
      function GameWork() WORK(2) end
      function EntityScript:Think() WORK(3) end
      Threads = {}
      function RunThreads() for _, thread in ipairs(Threads) do coroutine.resume(thread) end end
      TheSim = setmetatable({}, { __index = { FindEntities = function() spend(0.006) end } })]], "scripts/work.lua")
  ]=]
  local program = (prelude .. code):gsub(
    "WORK(%b())",
    "for _ = 1, %1 * 100 do spend(1e-5) for _ = 1, 900 do end end"
  )
  return lua(program)
end

local function cost_of(report, title)
  local milliseconds, kilobytes, worst =
    report:match("([%d.]+) ms  " .. title .. "[^\n]-(%d+) KB a tick, worst tick ([%d.]+)")
  return tonumber(milliseconds) or 0, tonumber(kilobytes), tonumber(worst)
end

local function assert_near(expected, actual, report)
  assert(
    math.abs(actual - expected) <= 0.15 * expected + 0.15,
    ("%s is not near %s in:\n%s"):format(actual, expected, report)
  )
end

-- The mod's source returns a function, which runs as a task in each tick. So does 3 ms of the game's.
local function profile_of(source)
  return play(([=[
    TheWorld:DoPeriodicTask(run("return function(inst) inst:Think() end", "scripts/task.lua"))
    local task = other_mod("Slow", [[%s]])
    if task then TheWorld:DoPeriodicTask(task) end
    c_profile(1) forget() ticks(30) hear()]=]):format(source))
end

describe("c_profile", function()
  local it_on_stock_lua = h.it_if(not h.is_luajit, "it refuses on LuaJIT", it, pending)

  for name, case in pairs({
    ["a loop of its own"] = { 4, "return function() WORK(4) end" },
    ["the game's code that it calls"] = { 2, "return function() GameWork() end" },
    ["the game's code that it keeps in a local"] = { 2, "local work = GameWork return function() work() end" },
    ["the game's methods that it calls"] = { 3, "return function(inst) inst:Think() end" },
    ["a native search"] = { 6, "return function() TheSim:FindEntities() end" },
    ["a thread"] = {
      4,
      "Threads[1] = coroutine.create(function() while true do WORK(4) coroutine.yield() end end) return RunThreads",
    },
    ["the slow part of a wrapper"] = {
      5,
      "local old = EntityScript.Think function EntityScript:Think() WORK(5) old(self) end",
    },
    ["a wrapper through an upvalue"] = {
      0,
      "local old = EntityScript.Think function EntityScript:Think() old(self) end",
    },
    ["a wrapper through a field"] = {
      0,
      "EntityScript._oldThink = EntityScript.Think function EntityScript:Think() self:_oldThink() end",
    },
    ["a wrapper through a table of its own"] = {
      0,
      "local kept = { f = EntityScript.Think } function EntityScript:Think() kept.f(self) end",
    },
    ["a wrapper through a field of any name"] = {
      0,
      "EntityScript.inner = EntityScript.Think function EntityScript:Think() self:inner() end",
    },
    ["a wrapper through a field of one instance"] = {
      0,
      "TheWorld.inner = TheWorld.Think function TheWorld:Think() self:inner() end",
    },
    ["a method of its own that calls the game's"] = {
      3,
      "function EntityScript:Muse() self:Think() end return function(inst) inst:Muse() end",
    },
    ["a wrapper through pcall"] = {
      0,
      "local old = EntityScript.Think function EntityScript:Think() pcall(old, self) end",
    },
    ["a wrapper on one instance"] = {
      0,
      "local old = TheWorld.Think function TheWorld:Think() old(self) end",
    },
    ["a method that it keeps in a local"] = {
      3,
      "local Think = EntityScript.Think return function(inst) Think(inst) end",
    },
    ["a function whose name sounds saved"] = { 2, "PreventOld = GameWork return function() PreventOld() end" },
    ["code from a string"] = { 4, "env.spend = spend return run('return function() WORK(4) end', nil, env)" },
    ["an iterator"] = { 4, "return function() coroutine.wrap(function() WORK(4) end)() end" },
    ["the game's code in its coroutine"] = { 2, "return function() coroutine.wrap(GameWork)() end" },
    ["a crash guard on one instance, with a helper"] = {
      0,
      "local old = TheWorld.Think function Guard(f, self) pcall(f, self) end function TheWorld:Think() Guard(old, self) end",
    },
    ["a table of the tasks that it wraps"] = {
      0,
      "local kept = {} for task in pairs(TheWorld.pendingtasks) do kept[task] = task.fn task.fn = function(inst) kept[task](inst) end end",
    },
    ["wrapping a prefab's function"] = { 0, "Prefabs.world = { fn = function() end }" },
    ["a prefab that runs the game's code"] = {
      3,
      "env.Prefabs.golem = { fn = function() end } EntityScript('golem'):DoPeriodicTask(EntityScript.Think)",
    },
  }) do
    it_on_stock_lua(("charges a mod %d ms for %s"):format(case[1], name), function()
      local report = profile_of(case[2])
      assert_near(case[1], cost_of(report, 'mod "Slow"'), report)
      assert_near(3, cost_of(report, "the game itself"), report)
    end)
  end

  it_on_stock_lua(
    "shows a stall as the worst tick, garbage as kilobytes, and the busiest prefab and function",
    function()
      local report = profile_of(
        [[local tick = 0
      return function() tick = tick + 1 if tick == 9 then WORK(60) end local kept = {} for i = 1, 4000 do kept[i] = {} end end]]
      )
      local milliseconds, kilobytes, worst = cost_of(report, 'mod "Slow"')
      assert_near(2, milliseconds, report)
      assert_near(60, worst, report)
      assert(kilobytes > 100, report)
      assert.matches(
        "^fastclass: 30 ticks took [%d.]+ ms each in Lua\nBusiest prefabs[^\n]*world.*%.%./mods/Slow/modmain.lua:2,",
        report
      )
    end
  )

  it_on_stock_lua("says how much was a mod's own code, and names its folder", function()
    local report = profile_of("return function() WORK(4) GameWork() end")
    assert_near(4, tonumber(report:match('mod "Slow" %(Slow%), ([%d.]+) ms of it in its own code')), report)
  end)

  it_on_stock_lua("charges a task to whoever scheduled it, and not to a mod that wraps every task", function()
    local report = play([=[
      other_mod("Timer", [[local old = EntityScript.DoPeriodicTask
        function EntityScript:DoPeriodicTask(fn)
          old(self, function(inst) fn(inst) end)
        end]])
      TheWorld:DoPeriodicTask(EntityScript.Think)
      TheWorld:DoPeriodicTask((other_mod("Slow", "return function() GameWork() end")))
      c_profile(1) ticks(30) hear()]=])
    assert_near(0, cost_of(report, 'mod "Timer"'), report)
    assert_near(2, cost_of(report, 'mod "Slow"'), report)
  end)

  it_on_stock_lua("charges a file that several mods ship to its caller, or else to one of them", function()
    local report = play([[
      local source = "return { Survey = function() WORK(4) end }"
      package.loaded.survey = other_mod("Bags", source, "scripts/survey.lua")
      TheWorld:DoPeriodicTask((other_mod("Radar", "return function() require('survey').Survey() end")))
      run(source, "../mods/Radar/scripts/survey.lua")
      TheWorld:DoPeriodicTask(package.loaded.survey.Survey)
      c_profile(1) ticks(30) hear()]])
    assert_near(4, cost_of(report, 'mod "Radar"'), report)
    assert_near(4, cost_of(report, 'one of mod "Bags" %(Bags%), mod "Radar"'), report)
  end)

  it_on_stock_lua("says when a mod's file is a copy of one of the game's", function()
    local report = play([[
      TheWorld:DoPeriodicTask((other_mod("Fork", "return function() WORK(4) end", "scripts/work.lua")))
      c_profile(0.1) ticks(3) hear()]])
    assert.matches('mod "Fork"[^\n]*in its copy of the game\'s scripts/work.lua', report)
  end)

  it_on_stock_lua("calls no file a copy that the game cannot load", function()
    local report = play([[
      function kleifileexists() return true end
      TheWorld:DoPeriodicTask((other_mod("Bags", "return function() WORK(4) end", "scripts/bags.lua")))
      c_profile(0.1) ticks(3) hear()]])
    assert.matches('mod "Bags" %(Bags%), [%d.]+ ms of it in its own code, %d+ KB', report)
  end)

  it_on_stock_lua("gives a native call to its caller, and never to whoever runs next", function()
    local report = play([[
      -- No hook runs in a coroutine that was wrapped before the profile, so this is like a native function.
      Native = coroutine.wrap(function() while true do spend(0.0005) coroutine.yield() end end)
      local filter = other_mod("Filter", "return function() Native() end")
      local clock = other_mod("Clock", "return function() for _ = 1, 2000 do end end")
      for _ = 1, 8 do TheWorld:DoPeriodicTask(filter) TheWorld:DoPeriodicTask(clock) end
      c_profile(1) ticks(30) hear()]])
    assert_near(0, cost_of(report, 'mod "Clock"'), report)
    assert_near(4, cost_of(report, 'mod "Filter"'), report)
  end)

  it_on_stock_lua("sees any function that the engine calls, as when a player joins", function()
    local report = play([[
      Greet = other_mod("Ranks", "return function() WORK(30) end")
      run("function OnJoined() Greet() end", "scripts/networking.lua")
      c_profile(1) ticks(10) OnJoined() ticks(20) hear()]])
    assert_near(1, cost_of(report, 'mod "Ranks"'), report)
  end)

  it_on_stock_lua("copes with a clock that moves in steps of 2 ms", function()
    local report = play([[
      CLOCK_STEP, CLOCK_GRAIN = 1e-8, 0.002
      TheWorld:DoPeriodicTask(EntityScript.Think)
      c_profile(1) ticks(30) hear()]])
    assert_near(3, cost_of(report, "the game itself"), report)
  end)

  it_on_stock_lua("needs nothing of a library that a mod has replaced or emptied", function()
    local report = play([[
      TheWorld:DoPeriodicTask((other_mod("Slow", "return function() WORK(4) end")))
      local libraries = { string, math, debug, os }
      c_profile(1)
      print, pcall, type = nil, nil, nil
      for _, library in ipairs(libraries) do for name in pairs(library) do library[name] = nil end end
      ticks(30) hear()]])
    assert_near(4, cost_of(report, 'mod "Slow"'), report)
  end)

  it_on_stock_lua("ends with a message at an error of its own, which the game never sees", function()
    local report = play([[
      TheWorld:DoPeriodicTask((other_mod("Slow", "return function() WORK(4) end")))
      local update = Update
      c_profile(1) ModManager.mods = nil ticks(3)
      assert(engine_function("Update") == update and not debug.gethook()) hear()]])
    assert.matches("c_profile%(%) failed, and has ended", report)
  end)

  it_on_stock_lua("wraps the engine's reference, also if a mod has wrapped the global since", function()
    local report = play([[
      other_mod("Late", "local old = Update function Update(...) old(...) end")
      c_profile(0.1) ticks(3) hear()]])
    assert.matches("fastclass: 3 ticks", report)
  end)

  it_on_stock_lua("gives up without ticks, and ends at c_stop()", function()
    local report = play("c_profile() frames(70) c_profile(6000) ticks(2) c_stop() c_stop() hear()")
    assert.matches(
      "without a report, as it got no ticks.*2 ticks[^\n]*as it was stopped.*no command is running",
      report
    )
  end)

  it_on_stock_lua("has a line for a long native call, and counts nothing between ticks", function()
    local report = play([[
      TheWorld:DoPeriodicTask(run("return function() spend(0.007) WORK(1) end", "scripts/task.lua"))
      c_profile(1) forget()
      for _ = 1, 30 do ticks(1) WORK(2) end
      hear()]])
    assert_near(7, cost_of(report, "not placed"), report)
    assert_near(1, cost_of(report, "the game itself"), report)
  end)

  it_on_stock_lua("fits the console, and gives the log every mod", function()
    local report = play([[
      local logged = 0
      getmetatable(TheSim).__index.LuaPrint = function() logged = logged + 1 end
      for i = 1, 25 do TheWorld:DoPeriodicTask((other_mod("Mod" .. i, "return function() WORK(1) end"))) end
      c_profile(0.1) ticks(3) hear() assert(logged == 25)]])
    assert.equal(20, select(2, report:gsub("\n", "")))
    assert.matches("the log has all 25 mods.*the game itself[^\n]*\n$", report)
  end)

  it_on_stock_lua(
    "leaves no hook and no wrapper, also when ticks raise, and passes their errors on",
    function()
      local report = play([[
      local problem, made = {}, nil
      TheWorld:DoPeriodicTask(function() made = coroutine.create(print) error(problem) end)
      local before = { Update, StaticUpdate, coroutine.resume, coroutine.create, TheSim.FindEntities }
      c_profile(0.1)
      for _ = 1, 4 do assert(select(2, pcall(engine_function("Update"), 1 / 30)) == problem) end
      assert(engine_function("Update") == before[1])
      for position, now in ipairs({ Update, StaticUpdate, coroutine.resume, coroutine.create, TheSim.FindEntities }) do
        assert(now == before[position])
      end
      assert(not debug.gethook() and (select(3, debug.gethook(made)) or 0) == 0)
      hear()]])
      assert.matches("fastclass: 3 ticks.*the game itself[^\n]*\n$", report)
    end
  )

  it_on_stock_lua("ends when an error has stopped the game", function()
    local report = play([[
      local update = Update
      TheWorld:DoPeriodicTask(error)
      c_profile() pcall(ticks, 1) frames(70)
      assert(Update == update) hear()]])
    assert.matches("It ended early, as an error stopped the game", report)
  end)

  it_on_stock_lua("keeps a wrapper that a mod adds meanwhile, and then only passes calls on", function()
    local report = play([[
      local hooked
      TheWorld:DoPeriodicTask(function() hooked = debug.gethook() end)
      c_profile(0.1)
      local ours = Update
      local function theirs(...) return ours(...) end
      Update = theirs
      ticks(3) assert(hooked) forget()
      ticks(3) assert(Update == theirs and not hooked) hear()]])
    assert.equal("\n", report)
  end)

  it_on_stock_lua("refuses a bad duration, a debugger's hook, and a second command", function()
    local report = play([[
      for _, seconds in ipairs({ 0, -1, 0 / 0, 1 / 0, "ten", false }) do c_profile(seconds) end
      debug.sethook(function() end, "r") c_profile() debug.sethook()
      c_profile() c_profile() c_leaks() hear()]])
    assert.equal(6, select(2, report:gsub("positive number of seconds", "")))
    assert.matches(
      "a debugger.*next 10 seconds.*c_profile%(%) has not begun, as c_profile.*c_leaks%(%) has not begun",
      report
    )
  end)

  h.it_if(h.is_luajit, "this is stock Lua", it, pending)("refuses on LuaJIT", function()
    assert.matches("runs on LuaJIT", play("string.dump, jit = error, nil c_profile() hear()"))
  end)
end)

describe("c_watch", function()
  local it_on_stock_lua = h.it_if(not h.is_luajit, "it refuses on LuaJIT", it, pending)
  local MODS = [[
    TheWorld:DoPeriodicTask((other_mod("Steady", "return function() WORK(1) end")))
    EntityScript("chest"):DoPeriodicTask((other_mod("Backup", "return function() if Stalls then WORK(60) end end")))
  ]]

  it_on_stock_lua("logs a slow tick with its mod, function and prefab, and sums up at c_stop()", function()
    local report = play(MODS .. [[
      local update = Update
      c_watch(50) forget() ticks(20) Stalls = true ticks(1) Stalls = false ticks(20) c_stop()
      assert(engine_function("Update") == update and not debug.gethook()) hear()]])
    assert.matches(
      '^fastclass: a tick took %d%d ms at [%d :-]+%. %d%d ms went to mod "Backup" %(Backup%), ../mods/Backup/modmain.lua:1, for chest\n'
        .. 'fastclass: c_watch%(%) has ended, as it was stopped. 1 of 41 ticks took over 50 ms\n +1 mostly mod "Backup"[^\n]*\n$',
      report
    )
  end)

  it_on_stock_lua("limits how much it logs", function()
    local report = play(MODS .. "c_watch(50) Stalls = true ticks(15) c_stop() hear()")
    assert.equal(10, select(2, report:gsub("a tick took", "")))
    assert.matches("15 of 15 ticks", report)
  end)

  it_on_stock_lua("rests while another command runs, and outlasts a pause", function()
    local report =
      play(MODS .. "c_watch(50) Stalls = true c_profile(0.1) ticks(3) frames(500) ticks(1) c_stop() hear()")
    assert.matches("3 ticks took.*a tick took.*1 of 1 ticks", report)
  end)

  it_on_stock_lua("is off unless the option asks for it", function()
    local program = 'dofile("lua_tests/support/game.lua") start({ watch_ms = %d }) hear()'
    assert.is_nil(lua(program:format(0)):find("c_watch"))
    assert.matches("c_watch%(%) logs each tick that takes over 250 ms", lua(program:format(250)))
  end)
end)
