-- Spends 4 ms of each tick in a loop of its own, once lag.lua has started it.
local function Think()
  local started, sum = GLOBAL.os.clock(), 0
  while GLOBAL.os.clock() - started < 0.004 do
    for number = 1, 200 do
      sum = sum + number % 7
    end
  end
end

GLOBAL.SlowTasks = GLOBAL.rawget(GLOBAL, "SlowTasks") or {}
GLOBAL.SlowTasks["Busy Loop"] = Think
