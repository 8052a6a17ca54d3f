-- Runs the steps of a removal to the end, whatever its hooks do: fail, or start further removals.
--
-- Steps wait on a stack, and a step pushes what must follow before it calls a hook. A removal inside a hook
-- runs its own steps before it returns. Where Lua has no room left for that, they stay on the stack, and the
-- removal around it runs them.
local host = require("support.host")

local coroutine, debug, error, pcall = host.coroutine, host.debug, host.error, host.pcall
local rawequal, setmetatable, type, xpcall = host.rawequal, host.setmetatable, host.type, host.xpcall

---Up to this depth there is room enough, and beyond the other, probing for it would take too long.
local SURE_DEPTH, MAX_DEPTH = 8, 4000
---The nested C calls that must be left for hooks, to catch their errors here or to run them at all.
local ROOM_TO_CATCH, ROOM_TO_RUN = 20, 8
local LUA_FRAMES = 200

local running = coroutine.running or function() end

---Three items for each step: the function, and its two arguments.
---@class fastclass.Steps
---@field top integer
---@field depth integer how many removals are running

---@alias fastclass.Step fun(first: any, second: any, steps: fastclass.Steps)

local cascade = {}

---Hooks may yield, so each coroutine has its own.
---@type table<any, fastclass.Steps>
local steps_of = setmetatable({}, { __mode = "k" })

---@param steps fastclass.Steps
---@param step fastclass.Step
---@param first any
---@param second? any
function cascade.push(steps, step, first, second)
  local top = steps.top
  steps[top + 1], steps[top + 2], steps[top + 3] = step, first, second or false
  steps.top = top + 3
end

---A step that calls `object[name](object)`, if there is such a method.
---@type fastclass.Step
function cascade.call_hook(object, name)
  local hook = object[name]
  if hook then
    hook(object)
  end
end

---@param frames integer
local function descend(frames)
  return frames == 0 or descend(frames - 1) and true
end

---@param calls integer
---@return boolean
local function has_room(calls)
  local succeeded, result = pcall(calls > 0 and has_room or descend, calls > 0 and calls - 1 or LUA_FRAMES)
  return succeeded and result
end

-- The arguments of `drain`, as the xpcall of Lua 5.1 passes none.
local next_steps, next_base

local function drain()
  local steps, base = next_steps, next_base
  while steps.top > base do
    local top = steps.top - 3
    local step, first, second = steps[top + 1], steps[top + 2], steps[top + 3]
    steps[top + 2], steps[top + 3], steps.top = false, false, top
    step(first, second, steps)
  end
end

---The error is raised again when the hook's frames are gone, so a message with a position gets them now.
---@param problem any
---@return any
local function with_traceback(problem)
  local is_message = type(problem) == "string" and problem:find("^[^\n]-:%d+: ")
  return is_message
      and debug.traceback
      and not problem:find("\nstack traceback:")
      and debug.traceback(problem, 2)
    or problem
end

---Runs a step and all that it pushes, and then raises the first error.
---@param step fastclass.Step
---@param first any
---@param second? any
function cascade.run(step, first, second)
  local thread = running() or true
  local steps = steps_of[thread] or { top = 0, depth = 0 }
  local base, depth = steps.top, steps.depth
  steps_of[thread] = steps
  cascade.push(steps, step, first, second)

  if depth >= SURE_DEPTH and not (depth < MAX_DEPTH and has_room(ROOM_TO_CATCH)) then
    if depth < MAX_DEPTH and has_room(ROOM_TO_RUN) then
      next_steps, next_base, steps.depth = steps, base, depth + 1
      drain()
      steps.depth = depth
    end
    return
  end

  local has_failed, first_problem = false, nil
  while steps.top > base do
    next_steps, next_base, steps.depth = steps, base, depth + 1
    local top, waiting = steps.top, steps[steps.top - 1]
    local succeeded, problem = xpcall(drain, with_traceback)
    if not (succeeded or has_failed) then
      has_failed, first_problem = true, problem
    end
    if not succeeded and steps.top == top and rawequal(steps[top - 1], waiting) and not has_room(1) then
      -- The stack is too full to start any step, and would be so for ever.
      break
    end
  end
  next_steps, steps.depth = nil, depth
  if has_failed then
    error(first_problem, 0)
  end
end

return cascade
