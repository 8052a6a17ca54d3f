-- Keeps rarely run code out of LuaJIT's traces, where its loops and its `load` would abort them.
local jit, coroutine = rawget(_G, "jit"), rawget(_G, "coroutine")

---Returns `work`, made safe to call from compiled code. It may neither yield nor depend on its thread.
---@generic F: function
---@param work F
---@param ... function the helpers that it calls
---@return F
return function(work, ...)
  if not (jit and coroutine) then
    return work
  end
  for _, interpreted in ipairs({ work, ... }) do
    jit.off(interpreted, true)
  end
  -- A trace ends cleanly at a coroutine, and another starts after it.
  local wrap = coroutine.wrap
  return function(first, second, third)
    first, second, third = wrap(work)(first, second, third)
    return first, second, third
  end
end
