-- Uses the garbage collector, and leaves it stopped if the program had stopped it. Lua 5.1 cannot say whether that
-- is so, and there it runs again afterwards.
local host = require("support.host")
local runtime = require("support.runtime")

local collector = {}

---How many calls of `with_gc_stopped` are under way.
local stops = 0

---`note_garbage` runs no collection until more than this many KB have been reported.
local MIN_GARBAGE = 2048

---For each KB of garbage that was reported, `catch_up` does the work that this many KB of new objects would cause.
local WORK_FOR_GARBAGE = 2

---Roughly how much Lua 5.5 allocates between two steps of its collector.
local SMALL_STEP_BYTES = 8192

---How much garbage, in KB, callers have reported through `note_garbage` since the last collection.
local garbage = 0

---@return boolean
local function is_running()
  return stops == 0 and runtime.is_collector_running()
end

function collector.collect()
  local was_running = is_running()
  collectgarbage()
  garbage = 0
  -- LuaJIT starts the collector again after a collection.
  if not was_running then
    collectgarbage("stop")
  end
end

---Call this with the size of what you have discarded. Inside `with_gc_stopped` that piles up, so once it is a quarter
---of the memory in use, this runs a full collection. That may call finalizers.
---@param bytes integer
function collector.note_garbage(bytes)
  garbage = garbage + bytes / 1024
  -- On Lua 5.4, `collectgarbage("count")` returns nil inside a finalizer.
  if stops > 0 and garbage > MIN_GARBAGE and garbage > (collectgarbage("count") or 0) / 4 then
    collector.collect()
  end
end

---Has the collector do the work that so many KB of new objects would cause.
---@param kilobytes number
local function step(kilobytes)
  if (host.version or "") < "Lua 5.5" then
    collectgarbage("step", math.floor(kilobytes))
    return
  end
  -- Lua 5.5 counts in bytes and not KB. It also does only a little work in each call, however large the argument.
  for _ = 1, kilobytes * 1024 / SMALL_STEP_BYTES do
    collectgarbage("step", SMALL_STEP_BYTES)
  end
end

---For a search that pauses. Left alone, the collector would let the search's garbage double the memory in use.
function collector.catch_up()
  if garbage > MIN_GARBAGE / 8 and is_running() then
    step(garbage * WORK_FOR_GARBAGE)
    garbage = 0
  end
end

---Runs `work` with the collector stopped, so that no finalizer edits a table while it is being read.
---Finalizers can still run if `work` calls `note_garbage`, as naming a class or a function may do.
---@generic T
---@param work fun(): T?
---@return T
function collector.with_gc_stopped(work)
  local was_running = is_running()
  collectgarbage("stop")
  stops, garbage = stops + 1, 0
  local succeeded, result = pcall(work)
  stops = stops - 1
  if was_running then
    collectgarbage("restart")
  end
  if not succeeded then
    error(result, 0)
  end
  return result
end

---Runs a search of all objects, and then frees what it needed. A search that pauses lets the collector run.
---@generic T
---@param options fastclass.SearchOptions
---@param search fun(): T
---@return T
function collector.run_search(options, search)
  if options.pause then
    garbage = 0
    return search()
  end
  local result = collector.with_gc_stopped(search)
  collector.collect()
  return result
end

return collector
