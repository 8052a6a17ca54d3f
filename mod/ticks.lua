-- The game's two rhythms. A *tick* is a call of `Update`, which advances the world. A *frame* comes also while the world
-- is paused, or an error has stopped it.

---@type fastclass.ModContext
local context = ...
local GLOBAL = context.GLOBAL

---If this many frames pass without a tick, we tell the running command that the ticks have stopped.
local FRAMES_BEFORE_GIVING_UP = 60
---If static ticks stop for this many updates of wall time, we use those updates as frames instead.
local WALL_UPDATES_BEFORE_FRAME = 10

local ticks = { SECONDS = 1 / 30 }

---Asks the game's own scheduler to call `step` in each frame. That is on each static tick, or, where those stop, as in
---single-player Don't Starve, on each update of wall time.
---@param step fun()
---@return (fun())? cancel nil if this game has neither
function ticks.on_frames(step)
  local scheduler, updates = rawget(GLOBAL, "staticScheduler"), 0
  local task = scheduler
    and scheduler.ExecutePeriodic
    and scheduler:ExecutePeriodic(0, function()
      updates = 0
      step()
    end)
  local updater = {
    OnWallUpdate = function()
      updates = updates + 1
      if updates > WALL_UPDATES_BEFORE_FRAME then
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
          task = nil
        end
        if wall_updates then
          GLOBAL.NewWallUpdatingEnts[updater], GLOBAL.WallUpdatingEnts[updater] = nil, nil
        end
      end
    or nil
end

---@class fastclass.Follower
---@field on_tick fun(seconds: number) is called before each tick; it must not raise
---@field on_stall fun(reason: string) is called now and then while frames come without ticks; nor must this
---@field around? fastclass.Around calls each tick and each frame

---Follows the ticks, until the wrappers are removed and the result is called.
---@param wrappers fastclass.Wrappers
---@param follower fastclass.Follower
---@return fun() cancel
function ticks.follow(wrappers, follower)
  local frames, is_in_tick = {}, false
  local around = follower.around or function(original, ...)
    return original(...)
  end
  local function count_frame(source)
    frames[source] = (frames[source] or 0) + 1
    if frames[source] > FRAMES_BEFORE_GIVING_UP then
      frames = {}
      follower.on_stall(
        is_in_tick and "an error stopped the game"
          or "it got no ticks: the world is paused, or the engine does not call our Update"
      )
    end
  end
  local function end_tick(...)
    is_in_tick = false
    return ...
  end

  wrappers:install_entry("Update", function(original, seconds, ...)
    frames, is_in_tick = next(frames) and {} or frames, true
    follower.on_tick(tonumber(seconds) or ticks.SECONDS)
    return end_tick(around(original, seconds, ...))
  end)
  for _, name in ipairs({ "StaticUpdate", "WallUpdate" }) do
    wrappers:install_entry(name, function(original, ...)
      count_frame(name)
      return around(original, ...)
    end)
  end
  -- These come even if the engine calls none of our wrappers.
  return ticks.on_frames(function()
    count_frame("scheduler")
  end) or function() end
end

return ticks
