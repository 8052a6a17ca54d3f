-- Attaches a sampler to the running game, for `c_profile()` and `c_watch()`.
--
-- The engine's frequent calls into Lua are wrapped, so the time between them is charged to nobody. The hook stays on
-- between them too, which covers every other call, such as when a player joins or chats. There a silence is the engine's
-- own work, and is left out.

---@type fastclass.ModContext
local context = ...
local GLOBAL, busy, ticks = context.GLOBAL, context.load("busy"), context.load("ticks")
local new_sampler, Wrappers = context.load("profile/sampler"), context.load("wrappers")
local pass, safely = Wrappers.pass, context.safely

---Global functions that the game's engine calls often. `ticks.lua` wraps three more: Update, StaticUpdate and
---WallUpdate.
-- stylua: ignore
local ENTRIES = {
  "PostUpdate", "PostPhysicsWallUpdate", "LongUpdate", "OnEntityWake", "OnEntitySleep", "OnPhysicsWake",
  "OnPhysicsSleep", "OnPhysicsCollision", "PushEntityEvent", "RemoveEntity", "HandleRPC", "HandleModRPC",
}
---Native functions that can take long, and that mods call often.
local SEARCHES = { "FindEntities", "FindEntities_Registered", "CountEntities" }

---@class fastclass.MeterSettings
---@field command fastclass.Command which an error ends
---@field pace { instructions: integer, seconds: number, kilobytes: number, silence: number } see `sampler.lua`
---@field blame fun(entity?: table, native?: function): fastclass.Verdict
---@field on_charge fun(verdict: fastclass.Verdict, seconds: number, kilobytes: number, is_from_trace: boolean)
---@field on_silence fun(seconds: number)
---@field before_tick fun(seconds: number, sampler: fastclass.Sampler)
---@field after_frame? fun()
---@field on_stall fun(reason: string)

---@class fastclass.Meter
---@field settings fastclass.MeterSettings
---@field sampler fastclass.Sampler
---@field wrappers fastclass.Wrappers
---@field is_inside? boolean whether one of the wrapped calls of the engine is running
---@field entity? table the entity whose scheduler thread is running
---@field resumer? fastclass.Verdict who is charged for the running coroutine, if no mod is on its own stack
---@field problem? any an error of ours, which is reported when the engine's call has ended

---@param meter fastclass.Meter
---@return fastclass.Sampler
local function sampler_for(meter)
  local settings = meter.settings
  local function on_error(problem)
    meter.problem, meter.sampler.is_stopped = problem or "?", true
  end
  local function charge(seconds, kilobytes, native)
    local verdict = settings.blame(meter.entity, native)
    local resumer = meter.resumer
    if verdict.owner == "game" and resumer and resumer.owner ~= "game" then
      verdict = { owner = resumer.owner, code = resumer.code, prefab = resumer.prefab, has_scripts = true }
    end
    if meter.is_inside or verdict.has_scripts then
      settings.on_charge(verdict, seconds, kilobytes, native ~= nil)
    end
  end
  return new_sampler({
    instructions = settings.pace.instructions,
    seconds = settings.pace.seconds,
    kilobytes = settings.pace.kilobytes,
    silence = settings.pace.silence,
    on_error = on_error,
    on_sample = function(...)
      local succeeded, problem = safely(charge, ...)
      if not succeeded then
        on_error(problem)
      end
    end,
    on_silence = function(seconds)
      if meter.is_inside then
        settings.on_silence(seconds)
      end
    end,
  })
end

---An error of the game's passes through these wrappers untouched. The next frame then puts the meter right.
---@param meter fastclass.Meter
---@return fun() cancel
local function wrap_entries(meter)
  local sampler, settings, command = meter.sampler, meter.settings, meter.settings.command
  local function leave(...)
    sampler.hook("pause")
    meter.is_inside = false
    return ...
  end
  for _, name in ipairs(ENTRIES) do
    meter.wrappers:install_entry(name, function(original, ...)
      if meter.is_inside then
        return pass(original(...))
      end
      sampler.skip()
      meter.is_inside = true
      return leave(original(...))
    end)
  end

  local function after_frame(...)
    if meter.problem and not meter.wrappers.is_removed then
      busy.fail(command, meter.problem)
    elseif settings.after_frame and not meter.wrappers.is_removed then
      busy.run(command, settings.after_frame)
    end
    return ...
  end
  return ticks.follow(meter.wrappers, {
    on_tick = function(seconds)
      meter.is_inside = false
      busy.note_progress(command)
      busy.run(command, settings.before_tick, seconds, sampler)
    end,
    on_stall = function(reason)
      busy.run(command, settings.on_stall, reason)
    end,
    around = function(original, ...)
      if (debug.gethook() or sampler.hook) ~= sampler.hook then
        busy.run(command, busy.stop, command, "a debugger set its hook")
      elseif not sampler.is_stopped then
        sampler.arm()
        sampler.skip()
      end
      meter.is_inside, meter.entity, meter.resumer = true, nil, nil
      return after_frame(leave(original(...)))
    end,
  })
end

---Each coroutine has a hook of its own, so it gets ours while it runs.
---@param meter fastclass.Meter
local function wrap_coroutines(meter)
  local sampler, resumers = meter.sampler, setmetatable({}, { __mode = "k" })
  local function unhook(thread, entity, resumer, ...)
    if debug.gethook(thread) == sampler.hook then
      debug.sethook(thread)
    end
    meter.entity, meter.resumer = entity, resumer
    return ...
  end
  local function note_thread(thread)
    local task = ((rawget(GLOBAL, "scheduler") or {}).tasks or {})[thread]
    if task then
      meter.entity, meter.resumer = (rawget(GLOBAL, "Ents") or {})[task.id], nil
    else
      -- A verdict has a function, which on Lua 5.1 could keep its weak key alive.
      resumers[thread] = resumers[thread]
        or setmetatable(meter.settings.blame(meter.entity), { __mode = "v" })
      meter.resumer = resumers[thread]
    end
  end
  local function resume_with_hook(resume, thread, ...)
    if sampler.is_stopped or type(thread) ~= "thread" or debug.gethook(thread) then
      return resume(thread, ...)
    end
    local entity, resumer = meter.entity, meter.resumer
    safely(note_thread, thread)
    sampler.arm(thread)
    return unhook(thread, entity, resumer, resume(thread, ...))
  end

  -- A new coroutine would inherit the hook, and keep it afterwards.
  local function create_without_hook(create, body)
    if type(body) ~= "function" or debug.gethook() ~= sampler.hook then
      return create(body)
    end
    debug.sethook()
    local thread = create(body)
    sampler.arm()
    return thread
  end

  local function raise_or_return(succeeded, ...)
    if not succeeded then
      error((...), 0)
    end
    return ...
  end
  local library = rawget(GLOBAL, "coroutine")
  meter.wrappers:install(library, "resume", resume_with_hook)
  meter.wrappers:install(library, "create", create_without_hook)
  meter.wrappers:install(library, "wrap", function(_, body)
    local thread = create_without_hook(coroutine.create, body)
    return function(...)
      return raise_or_return(resume_with_hook(coroutine.resume, thread, ...))
    end
  end)
end

---@param meter fastclass.Meter
local function wrap_native_calls(meter)
  local hook = meter.sampler.hook
  local function after(...)
    hook("native")
    return ...
  end
  local function timed(native, ...)
    hook("pause")
    return after(native(...))
  end
  local sim = rawget(GLOBAL, "TheSim")
  for _, name in ipairs(SEARCHES) do
    local holder = type(sim) == "table" and rawget(sim, name) and sim or (getmetatable(sim) or {}).__index
    meter.wrappers:install(holder, name, timed)
  end
  meter.wrappers:install(GLOBAL, "collectgarbage", timed)
end

---@param settings fastclass.MeterSettings
---@return fun() detach
return function(settings)
  local meter = { settings = settings, wrappers = Wrappers.new() } --[[@as any]]
  meter.sampler = sampler_for(meter)
  local cancel_ticks
  local function detach()
    meter.sampler.is_stopped = true
    meter.sampler.disarm()
    meter.wrappers:remove_all()
    if cancel_ticks then
      cancel_ticks()
    end
  end
  local succeeded, problem = pcall(function()
    cancel_ticks = wrap_entries(meter)
    wrap_coroutines(meter)
    wrap_native_calls(meter)
  end)
  if not succeeded then
    detach()
    error(problem, 0)
  end
  return detach
end
