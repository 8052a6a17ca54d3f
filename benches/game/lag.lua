-- c_profile on the game's world: whether it finds what slow mods cost, and what it costs itself.
local console = require("benches.game.console")

local SECONDS, TICKS = 3, 90

local function milliseconds_of(report, name)
  return tonumber(report:match('([%d.]+) ms  mod "' .. name .. '"') or 0)
end

-- Profiled and plain stretches take turns, so that both meet the same noise.
local function measure_overhead()
  local ratios = {}
  for round = 1, 7 do
    local plain = console.time_ticks(15)
    local _, cost = console.ask("c_profile", 0.5)
    ratios[round] = cost.tick_seconds / cost.ticks / plain
  end
  table.sort(ratios)
  io.stderr:write(("a tick takes %.2f times as long while c_profile runs\n"):format(ratios[4]))
end

-- Each round has ticks without the watch before and after, as ticks get dearer or cheaper with time.
local function measure_watch()
  local ratios = {}
  for round = 1, 21 do
    local plain = console.time_ticks(15)
    _G.c_watch(100)
    local watched = console.time_ticks(30)
    _G.c_stop()
    ratios[round] = watched / ((plain + console.time_ticks(15)) / 2)
  end
  table.sort(ratios)
  io.stderr:write(("a tick takes %.2f times as long while c_watch runs\n"):format(ratios[11]))
end

return function()
  measure_overhead()
  measure_watch()

  local true_seconds = {}
  for name, task in pairs(_G.SlowTasks) do
    true_seconds[name] = 0
    _G.TheWorld:DoPeriodicTask(0, function()
      local started = os.clock()
      task()
      true_seconds[name] = true_seconds[name] + os.clock() - started
    end)
  end
  console.time_ticks(TICKS)
  local true_milliseconds = {}
  for name, seconds in pairs(true_seconds) do
    true_milliseconds[name] = seconds * 1000 / TICKS
  end

  local report = console.ask("c_profile", SECONDS)
  io.stderr:write(report)
  for name, milliseconds in pairs(true_milliseconds) do
    local ratio = milliseconds_of(report, name) / milliseconds
    io.stderr:write(
      ("%s takes %.2f ms a tick, and is charged %.2f times that\n"):format(name, milliseconds, ratio)
    )
    assert(ratio > 0.5 and ratio < 2, "that is not within a factor of 2")
  end
  assert(milliseconds_of(report, "Innocent Wrapper") < 0.5, "the wrapper is charged for what it wraps")
end
