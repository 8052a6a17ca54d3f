-- Measures where time and memory go, by looking at the stack now and then.
--
-- A hook runs every few hundred instructions, and reads only the clock and the size of the heap. When enough time or
-- memory has added up, the stack is read and all of that is charged to it. The amounts vary at random, so that the
-- samples do not fall into step with a loop. The time and memory that a sample itself takes are left out.

---Instructions between two calls of the hook, and seconds and kilobytes between two samples, on average.
local INSTRUCTIONS, SECONDS, KILOBYTES = 1000, 0.0005, 48
---No hook runs inside native code. If this many seconds pass between two hooks, they went to a native call or to the
---collector, and we cannot tell for whom. The limit is above one step of the clock on Windows, which is 1 ms.
local SILENCE = 0.0015

---@class fastclass.Sampler
---@field resume fun() starts measuring, as the engine calls into Lua
---@field suspend fun() stops, as it returns
---@field hook_thread fun(thread: thread): boolean
---@field after_native_call fun() charges the time since the last hook to the present stack, however long it was
---@field hook function

---@param charge fun(seconds: number, kilobytes: number, is_doubtful: boolean) reads the stack from its caller up
---@return fastclass.Sampler
return function(charge)
  local clock, collectgarbage = os.clock, collectgarbage
  local last_time, last_size, seconds, kilobytes = 0, 0, 0, 0
  local seconds_due, kilobytes_due = SECONDS, KILOBYTES

  -- A generator of our own: calling `math.random` would change the numbers that the game gets.
  local seed = 1
  local function jittered(mean)
    seed = seed * 16807 % 2147483647
    return mean * (0.5 + seed / 2147483647)
  end

  ---@param event string "count" from the hook, or "native"
  local function hook(event)
    local now, size = clock(), collectgarbage("count")
    local elapsed = now - last_time
    if elapsed > SILENCE and event ~= "native" then
      charge(elapsed, 0, true)
      now, elapsed = clock(), 0
    end
    -- While the collector frees more than is allocated, the allocations cannot be seen.
    seconds, kilobytes = seconds + elapsed, size > last_size and kilobytes + size - last_size or kilobytes
    last_time, last_size = now, size
    local is_time_due, is_memory_due = seconds >= seconds_due, kilobytes >= kilobytes_due
    if not (is_time_due or is_memory_due) then
      return
    end
    charge(is_time_due and seconds or 0, is_memory_due and kilobytes or 0, false)
    if is_time_due then
      seconds, seconds_due = 0, jittered(SECONDS)
    end
    if is_memory_due then
      kilobytes, kilobytes_due = 0, jittered(KILOBYTES)
    end
    last_time, last_size = clock(), collectgarbage("count")
  end

  local sampler = { hook = hook }

  function sampler.resume()
    last_time, last_size = clock(), collectgarbage("count")
    debug.sethook(hook, "", math.floor(jittered(INSTRUCTIONS)))
  end

  function sampler.suspend()
    if debug.gethook() == hook then
      debug.sethook()
    end
    -- Time that is too short for a sample of its own is added to the next sample.
    local elapsed = clock() - last_time
    if elapsed > SILENCE then
      charge(elapsed, 0, true)
    else
      seconds = seconds + elapsed
    end
  end

  function sampler.hook_thread(thread)
    if debug.gethook(thread) then
      return false
    end
    debug.sethook(thread, hook, "", math.floor(jittered(INSTRUCTIONS)))
    return true
  end

  function sampler.after_native_call()
    -- The hook must not run inside itself.
    local own_hook = debug.gethook()
    if own_hook == hook then
      debug.sethook()
      hook("native")
      debug.sethook(hook, "", math.floor(jittered(INSTRUCTIONS)))
    end
  end

  return sampler
end
