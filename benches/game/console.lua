-- Types the mod's commands into the running game.
local engine = require("benches.game.engine")
local world = require("benches.game.world")

local console = {}

-- The mean seconds of so many ticks.
function console.time_ticks(count)
  local started = os.clock()
  for _ = 1, count do
    world.play(1)
    engine.call("StaticUpdate", 1 / 30)
  end
  return (os.clock() - started) / count
end

-- Plays until the command has printed more than that it has begun. Returns that text, and what it cost.
function console.ask(command, ...)
  local on_print, lines = engine.on_print, {}
  function engine.on_print(line)
    lines[#lines + 1] = (lines[1] or line:find("^fastclass")) and line:gsub("\t$", "") or nil
  end
  local started = os.clock()
  _G[command](...)
  local cost = { ticks = 0, longest = os.clock() - started, most_kilobytes = 0, tick_seconds = 0 }
  while not table.concat(lines, "\n"):find("\nfastclass") do
    local seconds = console.time_ticks(1)
    cost.ticks, cost.tick_seconds = cost.ticks + 1, cost.tick_seconds + seconds
    cost.longest = math.max(cost.longest, seconds)
    cost.most_kilobytes = math.max(cost.most_kilobytes, collectgarbage("count"))
  end
  engine.on_print, cost.seconds = on_print, os.clock() - started
  return table.concat(lines, "\n") .. "\n", cost
end

return console
