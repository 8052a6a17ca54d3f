-- Frames, and the calls that are deferred to their end.
--
-- A frame is an `Update`, or a `Run` that is not inside another frame of the same world. Counting the runs that have begun
-- would go wrong after an error in a system. Catching that error would cost its traceback, and on Lua 5.1 would keep
-- systems from yielding. So a frame only leaves a mark, and a run that finds a mark looks at the stack to see whether
-- that frame is still there. `systems.lua` remembers the answer for each phase.
local cascade = require("support.cascade")
local pools = require("ecs.pools")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local getlocal = debug.getlocal
local running, status_of = coroutine.running or function() end, coroutine.status

---A deferred call may defer another. After so many in a chain, it is taken for an endless loop.
local MAX_CHAIN = 100000

---The calls that wait are the items after `done`.
---@class fastclass.DeferredCalls
---@field done integer
---@field last integer
---@field chain integer how many rounds of calls have run in this frame
---@field end_of_round integer
---@field [integer] { action: function, count: integer, [integer]: any }|false

local frames = {}

---A finalizer may defer a call while this makes its table, so the list is read only after that.
---@param world fastclass.World
---@param action function
---@param ... any
function frames.defer(world, action, ...)
  local call = { action = action, count = select("#", ...), ... }
  local calls = world._deferred
  calls[calls.last + 1] = call
  calls.last = calls.last + 1
end

---After an error it can be called again, and goes on with the next call.
---@param calls fastclass.DeferredCalls
local function call_all(calls)
  while calls.done < calls.last do
    if calls.done >= calls.end_of_round then
      calls.chain, calls.end_of_round = calls.chain + 1, calls.last
      if calls.chain > MAX_CHAIN then
        error("Defer: deferred calls keep deferring others; to repeat one in every frame, add a system", 0)
      end
    end
    local call = calls[calls.done + 1] --[[@as table]]
    calls.done, calls[calls.done + 1] = calls.done + 1, false
    call.action(unpack(call, 1, call.count))
  end
  calls.done, calls.last = 0, 0
end

---@param calls fastclass.DeferredCalls
---@return fastclass.Failure
local function run_deferred(calls)
  local failure
  calls.chain, calls.end_of_round = 0, 0
  repeat
    local done = calls.done
    failure = cascade.try(failure, call_all, calls)
  until calls.last == 0 or calls.done == done or calls.chain > MAX_CHAIN
  return failure
end

---`find_frame` knows this function on a stack by its first argument.
---@param marks table<thread|true, string> the world's `_outermost`
---@param world fastclass.World
---@param phase string
---@param follows_error boolean
---@param body function
---@param ... any
local function run_frame(marks, world, phase, follows_error, body, ...)
  -- Lua 5.1 has no object for the main thread.
  local thread, calls = running() or true, world._deferred
  local outer_phase, outer_frame = marks[thread], world._frame
  world._last_frame = world._last_frame + 1
  marks[thread], world._frame = phase, world._last_frame
  if world._profile and not outer_phase then
    world._profile.running = false
  end

  local failure = follows_error and calls.last > 0 and run_deferred(calls) or nil
  if not failure then
    if calls.last == 0 then
      pools.begin_frame(world)
    end
    body(world, phase, ...)
    failure = calls.last > 0 and run_deferred(calls) or nil
  end
  marks[thread], world._frame = outer_phase, outer_phase and outer_frame or 0
  if failure then
    cascade.raise(failure)
  end
end

---Makes no garbage. Past the end of the stack it raises an error.
---@param world fastclass.World
---@param thread? thread nil for the running one
local function find_frame(world, thread)
  ---@cast getlocal -nil
  local level = 0
  local name, first
  repeat
    level = level + 1
    if thread then
      name, first = getlocal(thread, level, 1)
    else
      name, first = getlocal(level + 1, 1)
    end
  until name and rawequal(first, world._outermost)
end

---Also takes away the marks of frames that have raised an error.
---@param world fastclass.World
---@param phase string of the run that is beginning
---@return boolean is_inside a frame
---@return boolean follows_error
local function look_at_marks(world, phase)
  local current, marks, follows_error = running() or true, world._outermost, false
  for thread, marked_phase in next, marks do
    local status = thread ~= true and status_of and status_of(thread)
    local is_alive
    if status == "suspended" or status == "dead" then
      is_alive = false
    elseif not getlocal or thread == true and current ~= true then
      -- That stack cannot be read. No phase may run inside itself, and games call `Update` from their main loop.
      is_alive = phase ~= marked_phase and phase ~= "update"
    else
      is_alive = pcall(find_frame, world, thread ~= current and thread or nil)
    end
    if is_alive then
      return true, false
    elseif status ~= "suspended" then
      marks[thread], follows_error = nil, true
    end
  end
  return false, follows_error
end

---Calls `body(world, phase, ...)` as a frame, unless it is a run inside one.
---@param world fastclass.World
---@param phase string
---@param is_update boolean
---@param body function
---@param ... any
---@return boolean is_done false if it is inside a frame, and nothing was called
function frames.run(world, phase, is_update, body, ...)
  local is_inside, follows_error = false, false
  if world._frame ~= 0 or next(world._outermost) then
    is_inside, follows_error = look_at_marks(world, phase)
    -- The mark of a coroutine that died in a frame goes when that is collected.
    follows_error = follows_error or not next(world._outermost)
  end
  if is_inside and not is_update then
    return false
  end
  run_frame(world._outermost, world, phase, follows_error, body, ...)
  return true
end

return frames
