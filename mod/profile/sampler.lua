-- Measures where time and memory go, by looking at the stack now and then.
--
-- A hook runs every so many instructions, and reads only the clock and the size of Lua's memory. When enough time or
-- memory has added up, the stack is read and all of that is charged to it. The amounts vary at random, so that the
-- samples do not fall into step with a loop. The time and memory that a sample itself takes are left out.
--
-- No hook runs inside native code or the collector. So a *silence*, an unusually long time between two hooks, belongs to
-- something that is no longer on the stack. To find it, a tick can be *traced*: the hook then also runs at each return,
-- and a silence that ends with a native function's return is that function's.

---@class fastclass.SamplerSettings
---@field instructions integer between two calls of the hook, on average
---@field seconds number between two samples, on average
---@field kilobytes number the same
---@field silence number seconds
---@field on_sample fun(seconds: number, kilobytes: number, native?: function) `native` ended a silence
---@field on_silence fun(seconds: number)
---@field on_error fun(problem: any)

---@class fastclass.Sampler
---@field hook function
---@field is_traced? boolean takes effect at the next `arm`
---@field is_stopped? boolean
---@field calls integer of the hook

---@param settings fastclass.SamplerSettings
---@return fastclass.Sampler
return function(settings)
  local clock, silence = os.clock, settings.silence
  local last_time, last_size, seconds, kilobytes, is_busy = clock(), collectgarbage("count"), 0, 0, false
  local seconds_due, kilobytes_due = settings.seconds, settings.kilobytes
  ---@class fastclass.Sampler
  local sampler = { calls = 0 }

  -- A generator of our own: calling `math.random` would change the numbers that the game gets.
  local seed = 1
  local function jittered(mean)
    seed = seed * 16807 % 2147483647
    return mean * (0.5 + seed / 2147483647)
  end

  ---Forgets the time since the last hook.
  function sampler.skip()
    last_time, last_size = clock(), collectgarbage("count")
  end

  ---@param event string "count" or "return" from the hook, "pause" to take no sample, or "native" to take any time as ordinary
  local function measure(event)
    local now, size = clock(), collectgarbage("count")
    local elapsed = now - last_time
    -- While the collector frees more than is allocated, the allocations cannot be seen.
    kilobytes, last_time, last_size =
      size > last_size and kilobytes + size - last_size or kilobytes, now, size
    if elapsed > silence and event ~= "native" then
      -- Above this function are `pcall`, the hook, and the function that returns.
      local returning = event == "return" and debug.getinfo(4, "Sf")
      if returning and returning.what == "C" then
        settings.on_sample(elapsed, 0, returning.func)
      else
        settings.on_silence(elapsed)
      end
      return sampler.skip()
    end
    seconds = seconds + elapsed
    local is_time_due, is_memory_due = seconds >= seconds_due, kilobytes >= kilobytes_due
    if not (is_time_due or is_memory_due) or event ~= "count" and event ~= "native" then
      return
    end
    settings.on_sample(is_time_due and seconds or 0, is_memory_due and kilobytes or 0)
    if is_time_due then
      seconds, seconds_due = 0, jittered(settings.seconds)
    end
    if is_memory_due then
      kilobytes, kilobytes_due = 0, jittered(settings.kilobytes)
    end
    sampler.skip()
  end

  ---The wrappers also call this directly. Lua's hook can fire during such a call, so `is_busy` keeps it from nesting.
  ---@param event string
  function sampler.hook(event)
    if sampler.is_stopped then
      sampler.disarm()
    elseif not is_busy then
      is_busy, sampler.calls = true, sampler.calls + 1
      local succeeded, problem = pcall(measure, event)
      is_busy = false
      if not succeeded then
        settings.on_error(problem)
      end
    end
  end

  ---Sets the hook. Each coroutine has its own.
  ---@param thread? thread the running one unless given
  function sampler.arm(thread)
    local mask, count = sampler.is_traced and "r" or "", math.floor(jittered(settings.instructions))
    if thread then
      debug.sethook(thread, sampler.hook, mask, count)
    else
      debug.sethook(sampler.hook, mask, count)
    end
  end

  ---Takes the hook off the running thread, unless someone has set another.
  function sampler.disarm()
    if debug.gethook() == sampler.hook then
      debug.sethook()
    end
  end

  return sampler
end
