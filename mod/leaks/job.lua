-- Runs a search in slices, one for each tick, so that the game goes on meanwhile.
--
-- The search runs in a coroutine, and often calls `pause`, which yields once the slice's time is used up.

---@type fastclass.ModContext
local context = ...
local GLOBAL, busy, console = context.GLOBAL, context.load("busy"), context.load("console")

---Seconds of work in the first slice, which is enough for a small world.
local FIRST_SLICE = 0.15
---A later slice takes half as long as the game did since the one before, within these bounds. A tick has 0.033 seconds,
---but on a server that lags, slices that short would make the search take many minutes.
local SHORTEST_SLICE, LONGEST_SLICE = 0.02, 0.3
---After this many frames without a tick, the search runs a slice in each frame instead.
local FRAMES_WITHOUT_TICK = 10

---Left alone, Lua lets the heap double before it collects the search's garbage. So once the heap has grown by a
---twentieth, `collect` steps the collector in each slice until that cycle ends. It uses half of the slice's time, or
---nearly all of it if the heap has grown by a third.
---@return fun(seconds: number) collect
local function new_collector()
  local first_size = collectgarbage("count")
  local threshold, is_collecting = first_size * 1.05, false
  return function(seconds)
    local size = collectgarbage("count")
    local deadline = os.clock() + seconds * (size > first_size * 4 / 3 and 0.9 or 0.5)
    is_collecting = is_collecting or size > threshold
    while is_collecting and os.clock() < deadline do
      if collectgarbage("step", 64) then
        threshold, is_collecting = collectgarbage("count") + first_size / 20, false
      end
    end
  end
end

---Calls `step` on each static tick, which goes on while the server is paused. Where those stop, as in single-player
---Don't Starve, it is called from the updates of wall time instead.
---@param step fun()
---@return (fun())? cancel nil if this game has neither
local function call_on_ticks(step)
  local scheduler, frames = rawget(GLOBAL, "staticScheduler"), 0
  local task = scheduler
    and scheduler.ExecutePeriodic
    and scheduler:ExecutePeriodic(0, function()
      frames = 0
      step()
    end)
  local updater = {
    OnWallUpdate = function()
      frames = frames + 1
      if frames > FRAMES_WITHOUT_TICK then
        step()
      end
    end,
  }
  local wall_updates = rawget(GLOBAL, "NewWallUpdatingEnts")
  if wall_updates then
    wall_updates[updater] = { wallupdatecomponents = { [updater] = true } }
  end
  return (task or wall_updates)
      and function()
        if task then
          task:Cancel()
        end
        if wall_updates then
          GLOBAL.NewWallUpdatingEnts[updater], GLOBAL.WallUpdatingEnts[updater] = nil, nil
        end
      end
    or nil
end

---Prints what `search` returns, at once or some ticks later.
---@param command string
---@param search fun(pause: fun()): string
return function(command, search)
  if not busy.is_free_for(command) then
    return
  end
  local deadline, collect, cancel = 0, new_collector(), nil
  local function pause()
    if os.clock() > deadline then
      coroutine.yield()
    end
  end
  local thread = coroutine.create(function()
    return (search(pause))
  end)

  ---@param until_time number
  ---@return boolean is_done
  local function resume(until_time)
    deadline = until_time
    local succeeded, result = coroutine.resume(thread)
    if coroutine.status(thread) ~= "dead" then
      return false
    elseif cancel then
      cancel()
    end
    busy.set(nil)
    console.say(
      succeeded and result
        or ("fastclass: %s failed: %s"):format(command, debug.traceback(thread, tostring(result)))
    )
    return true
  end

  local function step()
    if coroutine.status(thread) == "suspended" then
      local now = os.clock()
      local seconds = math.min(math.max((now - deadline) / 2, SHORTEST_SLICE), LONGEST_SLICE)
      collect(seconds)
      resume(math.max(now + seconds, os.clock() + seconds / 10))
    end
  end

  busy.set(command)
  if resume(os.clock() + FIRST_SLICE) then
    return
  end
  cancel = call_on_ticks(step)
  if not cancel then
    resume(math.huge)
    return
  end
  busy.set(command, function()
    cancel()
    cancel = call_on_ticks(step)
  end)
  console.say(
    ("fastclass: %s has begun. The game goes on, and the report comes when the search is done."):format(
      command
    )
  )
end
