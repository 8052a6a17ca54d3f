-- Calls the hooks of a removal, so that the removal finishes whatever they do.
--
-- A hook may fail. `try` then remembers the first error, and the removal raises it at its end.
-- A hook may start another removal. Removals nest up to MAX_DEPTH. Deeper ones are queued for the outermost call, so
-- that the C stack cannot overflow.

local running, traceback = coroutine.running or function() end, debug.traceback

---Lua allows about 200 nested C calls. This leaves each level's hook four of its own, and the program some more.
local MAX_DEPTH = 32

---The first error of a removal. It is in a table because nil and false can be raised too.
---@alias fastclass.Failure { problem: any }|nil

---The cascade of one coroutine.
---@class fastclass.Cascade
---@field depth integer how many hooks are running
---@field went_deep boolean whether the depth has reached MAX_DEPTH since it was last 0
---@field queue (fun(): fastclass.Failure)[]

local cascade = {}

---False unless a hook at MAX_DEPTH is running. Callers test it before `postpone`, which is slower.
cascade.may_be_too_deep = false

---Hooks may yield, so each coroutine counts for itself. Lua 5.1 has no object for the main one, which is under `true`.
---@type table<thread|true, fastclass.Cascade>
local cascades = setmetatable({}, { __mode = "k" })

---The error is raised again when the hook's frames are gone, so a message with a position gets their traceback now.
---@param problem any
---@return any
local function with_traceback(problem)
  if traceback and type(problem) == "string" and problem:find("^[^\n]-:%d+: ") then
    return problem:find("\nstack traceback:") and problem or traceback(problem, 2)
  end
  return problem
end

---The depth is raised here, inside the protected call, so that it stays right if that call cannot even begin.
---@param current fastclass.Cascade
---@param hook function
---@param first any
---@param second any
local function call_nested(current, hook, first, second)
  local depth = current.depth + 1
  current.depth = depth
  if depth >= MAX_DEPTH then
    current.went_deep, cascade.may_be_too_deep = true, true
  end
  if second == nil then
    hook(first)
  else
    hook(first, second)
  end
end

local protected_call = xpcall

-- The `xpcall` of Lua 5.1 passes no arguments, so there they wait in these variables.
local xpcall_passes_arguments = xpcall(type, type, true)
if not xpcall_passes_arguments then
  ---@type any, any, any, any
  local current, hook, first, second
  local function call_waiting()
    local waiting_hook, waiting_first, waiting_second = hook, first, second
    hook, first, second = nil, nil, nil
    return call_nested(current, waiting_hook, waiting_first, waiting_second)
  end
  function protected_call(_, handler, given_cascade, given_hook, given_first, given_second)
    current, hook, first, second = given_cascade, given_hook, given_first, given_second
    return xpcall(call_waiting, handler)
  end
end

---@param failure fastclass.Failure
function cascade.raise(failure)
  if failure then
    error(failure.problem, 0)
  end
end

---@param current fastclass.Cascade
---@param failure fastclass.Failure
---@return fastclass.Failure
local function run_queue(current, failure)
  while current.queue[1] do
    local jobs = current.queue
    current.queue = {}
    for position = 1, #jobs do
      local succeeded, problem = protected_call(call_nested, with_traceback, current, jobs[position])
      current.depth, cascade.may_be_too_deep = 0, false
      failure = failure or not succeeded and { problem = problem } or nil
    end
  end
  current.went_deep = false
  return failure
end

---@return fastclass.Cascade
local function new_cascade()
  local current = { depth = 0, went_deep = false, queue = {} }
  cascades[running() or true] = current
  return current
end

---Calls `hook` with one or two arguments, and catches its error.
---@param failure fastclass.Failure the first error so far
---@param hook function
---@param first any
---@param second? any
---@return fastclass.Failure failure the first error, now with this call
function cascade.try(failure, hook, first, second)
  local current = cascades[running() or true] or new_cascade()
  local depth = current.depth
  local succeeded, problem = protected_call(call_nested, with_traceback, current, hook, first, second)
  current.depth = depth
  if not (succeeded or failure) then
    failure = { problem = problem }
  end
  if current.went_deep then
    cascade.may_be_too_deep = depth >= MAX_DEPTH
    return depth == 0 and run_queue(current, failure) or failure
  end
  return failure
end

---Queues `job(first, second, third)` if hooks are nested too deep to run it now.
---@param job fun(first: any, second: any, third: any): fastclass.Failure
---@param first any
---@param second? any
---@param third? any
---@return boolean is_queued
function cascade.postpone(job, first, second, third)
  local current = cascades[running() or true]
  if not current or current.depth < MAX_DEPTH then
    return false
  end
  current.queue[#current.queue + 1] = function()
    cascade.raise(job(first, second, third))
  end
  return true
end

---Work that cannot be queued may go a little deeper, so that a hook at MAX_DEPTH can still do it.
---@return boolean has_no_room
function cascade.has_no_room()
  local current = cascades[running() or true]
  return current ~= nil and current.depth >= MAX_DEPTH + 4
end

---Calls `object:name()`, if there is such a method. It suits `try`.
---@param object table|userdata
---@param name string
function cascade.call_method(object, name)
  local method = object[name]
  if method then
    method(object)
  end
end

return cascade
