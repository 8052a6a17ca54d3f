-- c_profile: runs the sampler whenever the engine calls into Lua, for some seconds of game time.
--
-- The hook is set only inside those calls, so the time between them is charged to nobody.

---@type fastclass.ModContext
local context = ...
local with_traceback = context.require("support.cascade").with_traceback
local GLOBAL, busy, console = context.GLOBAL, context.load("busy"), context.load("console")

local DEFAULT_SECONDS = 10
---The globals that the engine calls, besides `Update`.
local ENTRIES = {
  "StaticUpdate",
  "PostUpdate",
  "WallUpdate",
  "PostPhysicsWallUpdate",
  "LongUpdate",
  "OnEntityWake",
  "OnEntitySleep",
  "OnPhysicsWake",
  "OnPhysicsSleep",
  "OnPhysicsCollision",
  "PushEntityEvent",
  "RemoveEntity",
  "HandleRPC",
  "HandleModRPC",
}
---Native functions that can take long, and that mods call often.
local SEARCHES = { "FindEntities", "FindEntities_Registered", "CountEntities" }
---An error stops the game's ticks. The profile ends when this many frames have then come without one.
local FRAMES_AFTER_ERROR = 60

local unpack = rawget(_G, "unpack") or rawget(table, "unpack")

---@class fastclass.Profile
---@field totals fastclass.Totals
---@field sampler fastclass.Sampler
---@field wrappers fastclass.Wrappers
---@field seconds_left number
---@field is_inside? boolean whether the engine's call is running
---@field entity? table the entity whose scheduler thread is running
---@field frames_since_error? integer

---@param profile fastclass.Profile
---@param reason? string why it ends early
local function finish(profile, reason)
  profile.wrappers:remove_all()
  busy.set(nil)
  local report, for_the_log = context.load("profile/report")(profile.totals)
  for _, line in ipairs(rawget(GLOBAL, "TheSim") and for_the_log or {}) do
    GLOBAL.TheSim:LuaPrint(line)
  end
  console.say(reason and report:gsub("\n", ". It ended early, as " .. reason .. "\n", 1) or report)
end

---@param profile fastclass.Profile
---@param succeeded boolean
---@param ... any
---@return any ...
local function leave(profile, succeeded, ...)
  profile.sampler.suspend()
  profile.is_inside, profile.entity = false, nil
  if not succeeded then
    profile.frames_since_error = profile.frames_since_error or 0
  end
  if profile.seconds_left < 1e-6 then
    finish(profile)
  elseif (profile.frames_since_error or 0) > FRAMES_AFTER_ERROR then
    finish(profile, "an error stopped the game")
  end
  if not succeeded then
    error((...), 0)
  end
  return ...
end

---@param profile fastclass.Profile
---@param original function
---@param ... any
---@return any ...
local function enter(profile, original, ...)
  if profile.is_inside then
    return original(...)
  elseif debug.gethook() then
    finish(profile, "a debugger set its hook")
    return original(...)
  end
  local arguments, count = { ... }, select("#", ...)
  local function call()
    return original(unpack(arguments, 1, count))
  end
  profile.is_inside = true
  profile.sampler.resume()
  return leave(profile, xpcall(call, with_traceback))
end

---@param profile fastclass.Profile
local function wrap_entries(profile)
  profile.wrappers:install(GLOBAL, "Update", function(original, dt, ...)
    profile.totals:begin_tick()
    profile.seconds_left, profile.frames_since_error = profile.seconds_left - (tonumber(dt) or 1 / 30), nil
    return enter(profile, original, dt, ...)
  end)
  for _, name in ipairs(ENTRIES) do
    local is_frame = name == "StaticUpdate" or name == "WallUpdate"
    profile.wrappers:install(GLOBAL, name, function(original, ...)
      if is_frame and profile.frames_since_error then
        profile.frames_since_error = profile.frames_since_error + 1
      end
      return enter(profile, original, ...)
    end)
  end
end

---Each coroutine has a hook of its own, so the scheduler's threads get ours while they run.
---@param profile fastclass.Profile
local function wrap_coroutines(profile)
  local sampler = profile.sampler
  local function unhook(thread, entity, ...)
    if debug.gethook(thread) == sampler.hook then
      debug.sethook(thread)
    end
    profile.entity = entity
    return ...
  end
  profile.wrappers:install(coroutine, "resume", function(resume, thread, ...)
    if not (profile.is_inside and type(thread) == "thread" and sampler.hook_thread(thread)) then
      return resume(thread, ...)
    end
    local outer, scheduler = profile.entity, rawget(GLOBAL, "scheduler")
    local task = scheduler and scheduler.tasks and scheduler.tasks[thread]
    profile.entity = task and (rawget(GLOBAL, "Ents") or {})[task.id]
    return unhook(thread, outer, resume(thread, ...))
  end)

  -- A new coroutine would inherit the hook, and keep it after the profile.
  for _, name in ipairs({ "create", "wrap" }) do
    profile.wrappers:install(coroutine, name, function(create, body)
      local hook, mask, count = debug.gethook()
      if hook ~= sampler.hook then
        return create(body)
      end
      debug.sethook()
      local made = create(body)
      debug.sethook(hook, mask, count)
      return made
    end)
  end
end

---@param profile fastclass.Profile
local function wrap_searches(profile)
  local function charge(...)
    profile.sampler.after_native_call()
    return ...
  end
  local sim = rawget(GLOBAL, "TheSim")
  for _, name in ipairs(SEARCHES) do
    local holder = type(sim) == "table" and rawget(sim, name) and sim or (getmetatable(sim) or {}).__index
    profile.wrappers:install(holder, name, function(search, ...)
      return charge(search(...))
    end)
  end
end

---@param seconds number
local function start(seconds)
  local profile = { seconds_left = seconds }
  profile.totals, profile.wrappers =
    context.load("profile/totals").new(), context.load("profile/wrappers").new()
  local blame, last_mod = context.load("profile/blame")(), nil
  profile.sampler = context.load("profile/sampler")(function(elapsed, kilobytes, is_doubtful)
    local mod, code, prefab = blame(profile.entity)
    -- A long native call is charged to a mod only if that mod was running both before the call and after it.
    if is_doubtful and not (code and mod == last_mod) then
      profile.totals:add("not placed", elapsed, 0)
      elapsed = 0
    end
    profile.totals:add(mod or "game", elapsed, kilobytes, code, prefab)
    last_mod = code and mod
  end)
  wrap_entries(profile)
  wrap_coroutines(profile)
  wrap_searches(profile)
end

---@param seconds any
---@return string? reason why there can be no profile
local function refusal_of(seconds)
  local net = rawget(GLOBAL, "TheNet")
  if type(seconds) ~= "number" or not (seconds > 0 and seconds < math.huge) then
    return "give it a positive number of seconds, as in c_profile(10)"
  elseif string.dump(function() end):sub(2, 3) == "LJ" then
    return "this game runs on LuaJIT, whose compiled code cannot be watched, so the figures would be wrong"
  elseif debug.gethook() then
    return "a debugger or another profiler has set its hook"
  elseif type(rawget(GLOBAL, "Update")) ~= "function" then
    return "no world is running"
  elseif net and net.IsServerPaused and net:IsServerPaused() then
    return "the world is paused"
  end
end

local commands = {}

---@param seconds? number of game time
function commands.c_profile(seconds)
  seconds = seconds == nil and DEFAULT_SECONDS or seconds
  if not busy.is_free_for("c_profile()") then
    return
  end
  local refusal = refusal_of(seconds)
  if refusal then
    return console.say("fastclass: c_profile() has not begun: " .. refusal)
  end
  start(seconds)
  busy.set("c_profile()")
  console.say(("fastclass: c_profile() is watching the next %g seconds of game time"):format(seconds))
end

return commands
