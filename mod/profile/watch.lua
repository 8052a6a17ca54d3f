-- c_watch: meters the game lightly for as long as it runs, and logs each tick that takes too long.

---@type fastclass.ModContext
local context = ...
local attach, busy, clock = context.load("profile/meter"), context.load("busy"), context.load("profile/clock")
local GLOBAL, console, mods = context.GLOBAL, context.load("console"), context.load("mods")
local new_blame, Totals = context.load("blame/stack"), context.load("profile/totals")

---The hook runs every 20,000 instructions, which take far less than this many seconds. A longer gap between two hooks
---was spent in native code or the collector.
local SILENCE = 0.003
---How many samples we take of a tick that lasts exactly as long as the limit.
local SAMPLES_IN_LIMIT = 12
---We log at most 10 slow ticks in a burst. After that we log one every 1,800 ticks, which is one a minute.
local MOST_IN_A_ROW, TICKS_FOR_ENTRY = 10, 1800
---Mods load code as the game goes on, so the public names are read again after so many ticks, which is ten minutes.
local TICKS_FOR_NAMES = 18000
local OWNERS_IN_SUMMARY = 10

---@class fastclass.Watch
---@field limit number seconds
---@field ticks integer
---@field tick fastclass.Totals of the running tick, and the frames after it
---@field slow_ticks table<fastclass.Payer, integer> by the owner that took most of each
---@field worst table<fastclass.Payer, number> the longest of those ticks
---@field allowance number of entries
---@field left_out integer slow ticks since the last entry

---@param owner fastclass.Payer
---@return string
local function title_of(owner)
  return type(owner) == "table" and mods.titles_with_folders(owner)
    or owner == "game" and "the game itself"
    or "not placed (native calls, or the collector)"
end

---@return string when by the computer's clock, and in the world
local function present_time()
  local world = rawget(GLOBAL, "TheWorld")
  local state = type(world) == "table" and rawget(world, "state")
  local days = type(state) == "table" and tonumber(state.cycles)
  return os.date("%Y-%m-%d %H:%M:%S") .. (days and (", day %d"):format(days + 1) or "")
end

---@param watch fastclass.Watch
---@param owner fastclass.Payer
local function log_entry(watch, owner)
  local account = watch.tick.accounts[owner]
  local code, prefab =
    Totals.largest_first(account.by_function)[1], Totals.largest_first(account.by_prefab)[1]
  local place = code and mods.place_of(code)
  console.say(
    ("fastclass: a tick took %.0f ms at %s. %.0f ms went to %s%s%s%s%s"):format(
      watch.tick.seconds * 1000,
      present_time(),
      account.seconds * 1000,
      title_of(owner),
      place and ", " .. console.text(place) or "",
      mods.remark_on_copy(place),
      prefab and ", for " .. console.text(prefab) or "",
      watch.left_out > 0 and (". %d slow ticks before it were not logged"):format(watch.left_out) or ""
    )
  )
end

---@param watch fastclass.Watch
local function end_tick(watch)
  if watch.tick.seconds > watch.limit then
    local seconds = {}
    for owner, account in pairs(watch.tick.accounts) do
      seconds[owner] = account.seconds
    end
    local owner = Totals.largest_first(seconds)[1]
    watch.slow_ticks[owner] = (watch.slow_ticks[owner] or 0) + 1
    watch.worst[owner] = math.max(watch.worst[owner] or 0, watch.tick.seconds)
    if watch.allowance >= 1 then
      log_entry(watch, owner)
      watch.allowance, watch.left_out = watch.allowance - 1, 0
    else
      watch.left_out = watch.left_out + 1
    end
  end
  watch.tick = watch.tick.seconds > 0 and Totals.new() or watch.tick
end

---@param watch fastclass.Watch
---@param reason string
---@return string
local function summary_of(watch, reason)
  local lines, count = {}, 0
  for position, owner in ipairs(Totals.largest_first(watch.slow_ticks)) do
    local form = "%6d mostly %s, the worst %.0f ms"
    count = count + watch.slow_ticks[owner]
    lines[position] = position <= OWNERS_IN_SUMMARY
        and form:format(watch.slow_ticks[owner], title_of(owner), watch.worst[owner] * 1000)
      or nil
  end
  local heading = "fastclass: c_watch() has ended, as %s. %d of %d ticks took over %g ms"
  table.insert(lines, 1, heading:format(reason, count, watch.ticks, watch.limit * 1000))
  return table.concat(lines, "\n")
end

---@return any tick the number of the world's tick, if the game has one
local function tick_of_world()
  local get_tick = rawget(GLOBAL, "GetTick")
  return get_tick and get_tick()
end

---@param milliseconds number
return function(milliseconds)
  local watch = {
    limit = milliseconds / 1000,
    ticks = 0,
    tick = Totals.new(),
    slow_ticks = {},
    worst = {},
    allowance = MOST_IN_A_ROW,
    left_out = 0,
  }
  local command, blame, stalled_at, detach = { name = "c_watch()" }, new_blame(), nil, nil
  local settings = {
    command = command,
    pace = {
      instructions = 20000,
      seconds = math.max(watch.limit / SAMPLES_IN_LIMIT, 0.001),
      kilobytes = math.huge,
      silence = SILENCE + 1.5 * clock.step(),
    },
  }
  function settings.blame(...)
    return (blame(...))
  end
  function settings.on_charge(verdict, seconds)
    watch.tick:add(verdict, seconds, 0)
  end
  function settings.on_silence(seconds)
    watch.tick:add(Totals.NOT_PLACED, seconds, 0)
  end
  function settings.before_tick()
    end_tick(watch)
    watch.ticks, watch.allowance, stalled_at =
      watch.ticks + 1, math.min(watch.allowance + 1 / TICKS_FOR_ENTRY, MOST_IN_A_ROW), nil
    blame = watch.ticks % TICKS_FOR_NAMES == 0 and new_blame() or blame
  end
  -- Frames come without ticks. A paused world does that for days, which is fine. But if the world's tick number has
  -- moved, the engine is not calling our wrapper, and we give up.
  function settings.on_stall(reason)
    watch.tick = Totals.new()
    if stalled_at and stalled_at ~= tick_of_world() then
      busy.stop(command, reason)
    end
    stalled_at = tick_of_world()
  end

  function command.resume()
    stalled_at, detach = nil, attach(settings)
  end
  function command.clean_up()
    if detach then
      detach()
      detach = nil
      end_tick(watch)
    end
  end
  function command.report(reason)
    console.say(summary_of(watch, reason))
  end
  busy.begin(command)
end
