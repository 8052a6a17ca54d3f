-- Frames, and the calls that are deferred to their end.
--
-- A frame is an `Update` or `Run` that is not inside another of the same world. Counting the runs that have begun
-- would go wrong after an error in a system. Catching that error would cost its traceback, and on Lua 5.1 would keep
-- systems from yielding. So a frame only leaves a mark, and a run that finds a mark looks at the stack to see whether
-- that frame is still there.
local pools = require("ecs.pools")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local getinfo, getlocal = debug.getinfo, debug.getlocal
local running, status_of = coroutine.running or function() end, coroutine.status

---A deferred call may defer another. After so many in a chain, it is taken for an endless loop.
local MAX_CHAIN = 100000

---The calls that wait are the items after `done`.
---@class fastclass.DeferredCalls
---@field done integer
---@field last integer
---@field [integer] { action: function, count: integer, [integer]: any }|false

local frames = {}

---@param world fastclass.World
---@param action function
---@param ... any
function frames.defer(world, action, ...)
  local calls = world._deferred
  calls[calls.last + 1] = { action = action, count = select("#", ...), ... }
  calls.last = calls.last + 1
end

---If a call fails, those after it wait for the end of the next frame.
---@param calls fastclass.DeferredCalls
local function run_deferred(calls)
  local chain, end_of_round = 1, calls.last
  while calls.done < calls.last do
    if calls.done >= end_of_round then
      chain, end_of_round = chain + 1, calls.last
      if chain > MAX_CHAIN then
        error("Defer: deferred calls keep deferring others; to repeat one in every frame, add a system", 0)
      end
    end
    local call = calls[calls.done + 1] --[[@as table]]
    calls.done, calls[calls.done + 1] = calls.done + 1, false
    call.action(unpack(call, 1, call.count))
  end
  calls.done, calls.last = 0, 0
end

---@param world fastclass.World
---@param phase string
---@param body function
---@param ... any
local function run_frame(world, phase, body, ...)
  -- Lua 5.1 has no object for the main thread.
  local thread = running() or true
  world._outermost[thread] = phase
  pools.begin_frame(world)
  body(world, phase, ...)
  if world._deferred.last > 0 then
    run_deferred(world._deferred)
  end
  world._outermost[thread] = nil
end

---@param world fastclass.World
---@param thread? thread nil for the running one
---@return boolean
local function has_frame_on_stack(world, thread)
  ---@cast getinfo -nil
  ---@cast getlocal -nil
  local level = 0
  repeat
    level = level + 1
    local info, _, first_local
    if thread then
      info = getinfo(thread, level, "f")
      _, first_local = getlocal(thread, info and level or 0, 1)
    else
      info = getinfo(level, "f")
      _, first_local = getlocal(info and level or 0, 1)
    end
    if info and info.func == run_frame and rawequal(first_local, world) then
      return true
    end
  until not info
  return false
end

---@param world fastclass.World
---@param phase string of the run that is beginning
---@return boolean
local function is_inside_frame(world, phase)
  local current = running() or true
  for thread, marked_phase in next, world._outermost do
    local status = thread ~= true and status_of and status_of(thread)
    local is_alive
    if status == "suspended" or status == "dead" then
      is_alive = false
    elseif not (getinfo and getlocal) or thread == true and current ~= true then
      -- That stack cannot be read. No phase may run inside itself, and games call `Update` from their main loop.
      is_alive = phase ~= marked_phase and phase ~= "update"
    else
      is_alive = has_frame_on_stack(world, thread ~= current and thread --[[@as thread]] or nil)
    end
    if is_alive then
      return true
    elseif status ~= "suspended" then
      world._outermost[thread] = nil
    end
  end
  return false
end

---Calls `body(world, phase, ...)`, as a frame unless it is inside one.
---@param world fastclass.World
---@param phase string
---@param body function
---@param ... any
function frames.run(world, phase, body, ...)
  if next(world._outermost) and is_inside_frame(world, phase) then
    return body(world, phase, ...)
  end
  return run_frame(world, phase, body, ...)
end

return frames
