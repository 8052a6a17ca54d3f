-- Leak finding on the game's world: what the mod's commands say, and what the searches cost.
local leaks = {}

local function output_of(command)
  local print, lines = _G.print, {}
  function _G.print(line)
    lines[#lines + 1] = line
  end
  _G[command]()
  _G.print = print
  local output = table.concat(lines, "\n") .. "\n"
  io.stderr:write("> ", command, "()\n", output)
  return output
end

local function expect(output, text)
  assert(output:find(text, 1, true), "the output lacks: " .. text)
end

function leaks.walk_through()
  output_of("c_census")
  for prefab, count in pairs({ torch = 40, spear = 25, axe = 30, log = 500 }) do
    for _ = 1, count do
      _G.SpawnPrefab(prefab):Remove()
    end
  end
  -- The scheduler drops cancelled tasks when they fall due.
  require("benches.game.world").play(2)

  local held, census = output_of("c_leaks"), output_of("c_census")
  expect(held, '40 torch: mod "Night Lanterns", ../mods/lanterns/modmain.lua:3\n')
  expect(held, '25 spear: mod "Trophy Hunter", ../mods/trophies/modmain.lua:4\n')
  expect(census, '500 more entries: mod "Trophy Hunter", ../mods/trophies/modmain.lua:9\n')
  assert(
    not (held:find(" axe: ") or held:find(" log: ") or census:find("in_sight")),
    "what was let go is blamed"
  )
end

-- Seconds, the peak of extra resident memory over the heap's size, and the kilobytes that stay.
local function time_and_memory(search)
  collectgarbage()
  local status = assert(io.open("/proc/self/clear_refs", "w"))
  status:write("5")
  status:close()
  local function kilobytes(field)
    for line in io.lines("/proc/self/status") do
      if line:find(field) then
        return tonumber(line:match("%d+"))
      end
    end
  end
  local resident, heap, started = kilobytes("VmRSS"), collectgarbage("count"), os.clock()
  local result = search()
  return os.clock() - started, (kilobytes("VmHWM") - resident) / heap, collectgarbage("count") - heap, result
end

function leaks.measure_cost()
  local tracking, collection = require("fastclass.tracking"), math.huge
  for _ = 1, 3 do
    collection = math.min(collection, (time_and_memory(collectgarbage)))
  end
  local function report(name, search)
    local seconds, extra, kept = time_and_memory(search)
    local form = "%s of %.0f MB: %.2f s, %.1f collections, %.2f of the heap in extra memory, %.0f KB kept\n"
    io.stderr:write(
      form:format(name, collectgarbage("count") / 1024, seconds, seconds / collection, extra, kept)
    )
  end
  report("leaks", function()
    return tracking.leaks(function(instance)
      return getmetatable(instance) == _G.EntityScript and not instance:IsValid()
    end)
  end)
  report("scan", tracking.scan)
end

return leaks
