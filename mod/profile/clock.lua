-- What the sampler must know of this Lua and its clock. Both are measured, as the game's are its own.
local clock = {}

---If the clock has not moved after this many readings, we stop waiting for it.
local MOST_READINGS = 1000000

---@return number seconds the least by which `os.clock` moves; 0 if it does not seem to move
function clock.step()
  local least, last = math.huge, os.clock()
  for _ = 1, 3 do
    local now, readings = last, 0
    while now == last and readings < MOST_READINGS do
      now, readings = os.clock(), readings + 1
    end
    if now == last then
      return 0
    end
    least, last = math.min(least, now - last), now
  end
  return least
end

---No hook runs in code that LuaJIT has compiled. A patched game may hide every other sign of LuaJIT.
---@return boolean
function clock.hooks_run_in_hot_loops()
  local calls, hook, mask, count = 0, debug.gethook()
  debug.sethook(function()
    calls = calls + 1
  end, "", 1000)
  for _ = 1, 200000 do -- luacheck: ignore 542
  end
  debug.sethook(hook, mask, count)
  return calls > 100
end

return clock
