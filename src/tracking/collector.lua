-- Uses the garbage collector, and leaves it stopped if the program had stopped it. Lua 5.1 cannot say whether that
-- is so, and there it runs again afterwards.

local collector = {}

---How many calls of `with_gc_stopped` are under way.
local stops = 0

---`note_garbage` runs no collection until more than this many KB have been reported.
local MIN_GARBAGE = 8192

---How much garbage, in KB, callers have reported through `note_garbage` since the last collection.
local garbage = 0

---@return boolean
local function is_running()
  if stops > 0 then
    return false
  end
  local can_tell, answer = pcall(collectgarbage, "isrunning")
  return answer == true or not can_tell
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

---Call this with the size of a large value that you have discarded. Inside `with_gc_stopped` such values pile up,
---so once they are half of the memory in use, this runs a full collection. That may call finalizers.
---@param bytes integer
function collector.note_garbage(bytes)
  garbage = stops > 0 and garbage + bytes / 1024 or 0
  -- On Lua 5.4, `collectgarbage("count")` returns nil inside a finalizer.
  if garbage > MIN_GARBAGE and garbage > (collectgarbage("count") or 0) / 2 then
    collector.collect()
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
  stops = stops + 1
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

---Runs a search of the whole heap, and then frees what it needed. A search that pauses lets the collector run.
---@generic T
---@param options fastclass.SearchOptions
---@param search fun(): T
---@return T
function collector.run_search(options, search)
  if options.pause then
    return search()
  end
  local result = collector.with_gc_stopped(search)
  collector.collect()
  return result
end

return collector
