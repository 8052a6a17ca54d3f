-- Searches the whole map in each tick, once lag.lua has started it.
local function CountAll()
  return #GLOBAL.TheSim:FindEntities(0, 0, 0, 300)
end

GLOBAL.SlowTasks = GLOBAL.rawget(GLOBAL, "SlowTasks") or {}
GLOBAL.SlowTasks["Whole Map"] = CountAll
