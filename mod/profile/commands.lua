-- c_profile, c_watch and c_stop.

---@type fastclass.ModContext
local context = ...
local GLOBAL, busy, console = context.GLOBAL, context.load("busy"), context.load("console")
local clock, mods = context.load("profile/clock"), context.load("mods")
local start_profile, start_watch = context.load("profile/profile"), context.load("profile/watch")

local DEFAULT_SECONDS, DEFAULT_MILLISECONDS = 10, 100

---@param amount any
---@param usage string
---@return string? reason why the game cannot be metered
local function refusal_of(amount, usage)
  local hook = debug.gethook()
  if type(amount) ~= "number" or not (amount > 0 and amount < math.huge) then
    return "give it a positive number of " .. usage
  elseif hook and not (type(hook) == "function" and mods.is_own(debug.getinfo(hook, "S").source)) then
    return "a debugger or another profiler has set its hook"
  elseif not clock.hooks_run_in_hot_loops() then
    return "this game runs on LuaJIT, whose compiled code cannot be watched, so the figures would be wrong"
  elseif type(rawget(GLOBAL, "Update")) ~= "function" then
    return "no world is running"
  end
end

local commands = { c_stop = busy.stop_all }

---@param seconds? number of game time
function commands.c_profile(seconds)
  seconds = seconds == nil and DEFAULT_SECONDS or seconds
  if not busy.is_free_for("c_profile()") then
    return
  end
  local net = rawget(GLOBAL, "TheNet")
  local refusal = refusal_of(seconds, "seconds, as in c_profile(10)")
    or net and net.IsServerPaused and net:IsServerPaused() and "the world is paused"
  if refusal then
    return console.say("fastclass: c_profile() has not begun: " .. refusal)
  end
  start_profile(seconds)
  console.say(("fastclass: c_profile() is watching the next %g seconds of game time"):format(seconds))
end

---@param milliseconds? number
function commands.c_watch(milliseconds)
  milliseconds = milliseconds == nil and DEFAULT_MILLISECONDS or milliseconds
  local refusal = refusal_of(milliseconds, "milliseconds, as in c_watch(100)")
  if refusal then
    return console.say("fastclass: c_watch() has not begun: " .. refusal)
  end
  busy.stop_watch("another has begun")
  start_watch(milliseconds)
  console.say(
    ("fastclass: c_watch() logs each tick that takes over %g ms, until c_stop()"):format(milliseconds)
  )
end

return commands
