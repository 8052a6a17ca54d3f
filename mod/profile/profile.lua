-- c_profile: meters the game for some seconds of game time, and then prints the totals.

---@type fastclass.ModContext
local context = ...
local attach, busy, clock = context.load("profile/meter"), context.load("busy"), context.load("profile/clock")
local console, new_blame = context.load("console"), context.load("blame/stack")
local Totals, write_report = context.load("profile/totals"), context.load("profile/report")

---The hook runs every 1,000 instructions, which take far less than this many seconds. A longer gap between two hooks
---was spent in native code or the collector. One and a half steps of the clock are added to this limit.
local SILENCE = 0.0001
---Roughly how long one call of the hook takes.
local SECONDS_FOR_HOOK = 1e-6
---Roughly how many functions return between two ordinary calls of the hook, which are 1,000 instructions apart.
local RETURNS_FOR_CALL = 40

---A traced tick runs the hook at every return, to find slow native calls (see `sampler.lua`). That is expensive, so we
---trace one only when the time that is not placed is at least twice that cost. If tracing finds little, as when the
---collector took the time, we wait twice as long for the next. A native call that it finds is assumed to have run in
---the untraced ticks before it too, and is charged for them out of the time that was not placed.
---@param totals fastclass.Totals
---@return { unplaced: number, on_found: (fun(verdict: fastclass.Verdict, seconds: number)), before_tick: fun(sampler: fastclass.Sampler) }
local function new_tracer(totals)
  local tracer, untraced_ticks, cost, calls_before = { unplaced = 0 }, 0, 0, 0
  local patience, found = 2, 0
  function tracer.on_found(verdict, seconds)
    local earlier = math.min(seconds * untraced_ticks, tracer.unplaced)
    tracer.unplaced, found = tracer.unplaced - earlier, found + earlier
    totals:place(verdict, earlier)
  end
  function tracer.before_tick(sampler)
    if sampler.is_traced then
      cost = (sampler.calls - calls_before) * SECONDS_FOR_HOOK
      patience = found > tracer.unplaced / 4 and 2 or patience * 2
      tracer.unplaced, found, untraced_ticks, sampler.is_traced = 0, 0, 0, false
    else
      untraced_ticks = untraced_ticks + (totals.ticks > 0 and 1 or 0)
      -- We do not know yet what tracing costs, so we estimate that from how often the hook ran in the first tick.
      cost = totals.ticks == 1 and sampler.calls * RETURNS_FOR_CALL * SECONDS_FOR_HOOK or cost
      sampler.is_traced, calls_before = tracer.unplaced > patience * math.max(cost, SILENCE), sampler.calls
    end
  end
  return tracer
end

---@param seconds number
return function(seconds)
  local totals, step, detach = Totals.new(), clock.step(), nil
  local tracer = new_tracer(totals)
  local command = { name = "c_profile()" }
  function command.clean_up()
    if detach then
      detach()
    end
  end
  function command.report(reason)
    if totals.ticks == 0 then
      return console.say("fastclass: c_profile() has ended without a report, as " .. reason)
    end
    local report, for_the_log = write_report(totals, reason)
    console.log(table.concat(for_the_log, "\n"))
    console.say(report)
  end

  local function end_if_due()
    if seconds < 1e-6 and busy.finish(command) then
      command.report()
    end
  end

  busy.begin(command)
  detach = attach({
    command = command,
    pace = { instructions = 1000, seconds = 0.0005, kilobytes = 48, silence = SILENCE + 1.5 * step },
    blame = new_blame(),
    on_charge = function(verdict, elapsed, kilobytes, is_from_trace)
      totals:add(verdict, elapsed, kilobytes)
      if is_from_trace then
        tracer.on_found(verdict, elapsed)
      end
    end,
    on_silence = function(elapsed)
      totals:add(Totals.NOT_PLACED, elapsed, 0)
      tracer.unplaced = tracer.unplaced + elapsed
    end,
    before_tick = function(tick_seconds, sampler)
      -- After a tick that raised an error, `after_frame` was not called.
      end_if_due()
      tracer.before_tick(sampler)
      totals:begin_tick()
      seconds = seconds - tick_seconds
    end,
    after_frame = end_if_due,
    on_stall = function(reason)
      busy.stop(command, reason)
    end,
  })
end
