-- Runs a search in slices, one for each tick, so that the game goes on meanwhile.
--
-- The search runs in a coroutine, and often calls `pause`, which yields once the slice's time is used up.

---@type fastclass.ModContext
local context = ...
local busy, console, ticks, Wrappers =
  context.load("busy"), context.load("console"), context.load("ticks"), context.load("wrappers")

---Seconds of work in the first slice, which is enough for a small world.
local FIRST_SLICE = 0.15
---A later slice takes half as long as the game did since the one before, within these bounds. A tick has 0.033 seconds,
---but on a server that lags, slices that short would make the search take many minutes.
local SHORTEST_SLICE, LONGEST_SLICE = 0.02, 0.3

---The most steps of the collector in one slice. This ends the loop even if the clock does not move.
local MOST_STEPS = 500

---Left alone, Lua lets its memory double before it collects the search's garbage. So once that memory has grown by a
---twentieth, `collect` steps the collector in each slice until the cycle ends. It uses half of the slice's time, or
---nearly all of it if the memory has grown by a third.
---@return fun(seconds: number) collect
local function new_collector()
  local first_size = collectgarbage("count")
  local threshold, is_collecting = first_size * 1.05, false
  return function(seconds)
    local size = collectgarbage("count")
    local deadline = os.clock() + seconds * (size > first_size * 4 / 3 and 0.9 or 0.5)
    is_collecting = is_collecting or size > threshold
    for _ = 1, MOST_STEPS do
      if not is_collecting or os.clock() >= deadline then
        return
      elseif collectgarbage("step", 64) then
        threshold, is_collecting = collectgarbage("count") + first_size / 20, false
      end
    end
  end
end

---What a search gets from its job.
---@class fastclass.Job
---@field pause fun()
---@field wait fun(seconds: number, undo: fun()) lets the game play for that long, or until it stalls; then, or if the job is stopped, calls `undo`

---Prints what `search` returns, at once or some ticks later.
---@param name string
---@param search fun(job: fastclass.Job): string
return function(name, search)
  if not busy.is_free_for(name) then
    return
  end
  local command, job, deadline, collect = { name = name }, {}, 0, new_collector()
  local cancel_frames, end_wait, step
  local thread = coroutine.create(function()
    return (search(job))
  end)

  function command.clean_up()
    for _, undo in pairs({ cancel_frames, end_wait }) do
      undo()
    end
    cancel_frames, end_wait = nil, nil
  end

  function job.pause()
    if os.clock() > deadline then
      coroutine.yield()
    end
  end

  function job.wait(seconds, undo)
    local wrappers, cancel = Wrappers.new(), nil
    function end_wait()
      end_wait = nil
      undo()
      wrappers:remove_all()
      cancel()
    end
    local function go_on()
      end_wait()
      step()
    end
    cancel = ticks.follow(wrappers, {
      on_tick = function(tick_seconds)
        seconds = seconds - tick_seconds
        busy.run(command, seconds < 0 and go_on or busy.note_progress, command)
      end,
      on_stall = function()
        busy.run(command, go_on)
      end,
    })
    coroutine.yield()
  end

  ---@param until_time number
  ---@return boolean is_done
  local function resume(until_time)
    deadline = until_time
    local succeeded, result = coroutine.resume(thread)
    busy.note_progress(command)
    if not succeeded then
      busy.fail(command, debug.traceback(thread, tostring(result)))
    elseif coroutine.status(thread) == "dead" then
      busy.finish(command)
      console.say(result)
    end
    return coroutine.status(thread) == "dead"
  end

  function step()
    if coroutine.status(thread) ~= "suspended" or end_wait then
      return
    elseif not cancel_frames then
      resume(math.huge)
      return
    end
    local now = os.clock()
    local seconds = math.min(math.max((now - deadline) / 2, SHORTEST_SLICE), LONGEST_SLICE)
    collect(seconds)
    resume(math.max(now + seconds, os.clock() + seconds / 10))
  end

  function command.revive()
    if cancel_frames then
      cancel_frames()
    end
    cancel_frames = ticks.on_frames(function()
      busy.run(command, step)
    end)
  end

  busy.begin(command)
  command.revive()
  if not resume(cancel_frames and os.clock() + FIRST_SLICE or math.huge) then
    console.say(
      ("fastclass: %s has begun. The game goes on, and the report comes when the search is done."):format(
        name
      )
    )
  end
end
