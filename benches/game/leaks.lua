-- Leak finding on the game's world: what the mod's commands say, and what they cost.
local console = require("benches.game.console")
local world = require("benches.game.world")

local leaks = {}

local function expect(output, text)
  assert(output:find(text, 1, true), "the output lacks: " .. text)
end

function leaks.walk_through()
  console.ask("c_census")
  for prefab, count in pairs({ torch = 40, spear = 25, axe = 30, log = 500 }) do
    for _ = 1, count do
      _G.SpawnPrefab(prefab):Remove()
    end
  end
  -- The scheduler drops cancelled tasks when they fall due.
  world.play(2)

  local held, census = console.ask("c_leaks"), console.ask("c_census")
  io.stderr:write(held, census:match("fastclass: %d+ things.*"))
  expect(held, '40 torch: mod "Night Lanterns", ../mods/lanterns/modmain.lua:3 (certain')
  expect(held, '25 spear: mod "Trophy Hunter", ../mods/trophies/modmain.lua:4 (certain')
  expect(census, '500 more entries: mod "Trophy Hunter", ../mods/trophies/modmain.lua:9 (certain')
  assert(
    not (held:find(" axe: ") or held:find(" log: ") or census:find("in_sight")),
    "what was let go is blamed"
  )
end

-- Everything is in full collections, which are what a pause can be compared with on any machine.
function leaks.measure_cost()
  for _, command in ipairs({ "c_leaks", "c_census", "c_census" }) do
    collectgarbage()
    local started, kilobytes = os.clock(), collectgarbage("count")
    collectgarbage()
    local collection, tick = os.clock() - started, console.time_ticks(20)
    local _, cost = console.ask(command)
    io.stderr:write(
      ("%s in %.0f MB: %d ticks, %.1f s or %.0f collections of work, longest pause %.1f collections, %.2f more memory\n"):format(
        command,
        kilobytes / 1024,
        cost.ticks,
        cost.seconds - cost.ticks * tick,
        (cost.seconds - cost.ticks * tick) / collection,
        cost.longest / collection,
        cost.most_kilobytes / kilobytes - 1
      )
    )
  end
end

return leaks
