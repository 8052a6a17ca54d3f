-- Keeps finalizers out of a change that is half done.
--
-- The collector can run a finalizer at almost any point, and the finalizer may try to change the world. So a function
-- stores itself in `world._changing` while it updates the world's tables, and calls no hook meanwhile. Another change
-- that starts while this field is set must come from a finalizer, and is deferred.
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local interruptions = {}

---Call it only if `world._changing` is set, and directly from the function that wants to make a change.
---@param world fastclass.World
---@return boolean is_interrupting false if an error, such as a lack of memory, has left the mark behind
function interruptions.is_real(world)
  -- A recent LuaJIT runs finalizers on a thread of their own, whose stack does not show what they interrupt.
  if
    host.is_luajit
    and coroutine.isyieldable
    and coroutine.running
    and coroutine.running()
    and not coroutine.isyieldable()
  then
    return true
  end
  local level, info = 3, debug.getinfo and debug.getinfo(3, "f")
  while info and info.func ~= world._changing do
    level, info = level + 1, debug.getinfo(level + 1, "f")
  end
  -- Without the `debug` library the mark stays until the next `Update`.
  world._changing = (info or not debug.getinfo) and world._changing
  return world._changing ~= false
end

return interruptions
