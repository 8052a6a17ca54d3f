-- Sees through a mod that wraps the tasks and listeners of others.
--
-- Such a mod replaces a method like `DoTaskInTime`, and schedules a function of its own, a *relay*, that calls the one
-- which it was handed. We know a relay by where it is written: inside that replacement, or inside one of its helpers.
-- The task still belongs to whoever scheduled it.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods, Wrappers = context.GLOBAL, context.load("mods"), context.load("wrappers")
local upvalues = context.require("support.upvalues")

local relays = {
  ---The methods of entities and of schedulers that are handed a function to call later.
  -- stylua: ignore
  SCHEDULING = {
    "DoTaskInTime", "DoPeriodicTask", "DoStaticTaskInTime", "DoStaticPeriodicTask", "StartThread",
    "ListenForEvent", "WatchWorldState", "ExecuteInTime", "ExecutePeriodic", "AddTask",
  },
}

---Limits how many helpers are followed, and how many relays may stand in front of one task.
local MOST_FUNCTIONS, MOST_RELAYS = 200, 8

---@return table[] holders of the methods in SCHEDULING
function relays.schedulers()
  local scheduler = rawget(GLOBAL, "scheduler")
  return { rawget(GLOBAL, "EntityScript") or {}, scheduler and getmetatable(scheduler) or scheduler }
end

---@return table<string, table[]> writers what `debug.getinfo` says of each function that may contain relays, by chunk
local function find_writers()
  local pending, is_seen, writers = {}, {}, {}
  for _, holder in ipairs(relays.schedulers()) do
    for _, name in ipairs(relays.SCHEDULING) do
      pending[#pending + 1] = Wrappers.original_of[rawget(holder, name) or false] or rawget(holder, name)
    end
  end
  for _, code in ipairs(pending) do
    if type(code) == "function" and not is_seen[code] and mods.of_source(mods.place_of(code)) then
      local info = debug.getinfo(code, "S")
      writers[info.source], is_seen[code] = writers[info.source] or {}, true
      table.insert(writers[info.source], info)
      for _, _, value in upvalues.each(code) do
        pending[#pending + 1] = type(value) == "function" and #pending < MOST_FUNCTIONS and value or nil
      end
    end
  end
  return writers
end

---@class fastclass.Relays
---@field is_relay fun(code: function): boolean
---@field behind fun(code: function, task?: table): function gives the function that a relay calls, or else `code` itself

---@return fastclass.Relays relays those of the mods as they are now
function relays.find()
  local writers = find_writers()
  local function is_relay(code)
    if not next(writers) then
      return false
    end
    local info = debug.getinfo(code, "S")
    for _, writer in ipairs(writers[info.source] or {}) do
      if writer.linedefined <= info.linedefined and info.lastlinedefined <= writer.lastlinedefined then
        return true
      end
    end
    return false
  end

  ---A relay has the function as an upvalue, or gets it as one of the task's arguments. Its other upvalues are its
  ---mod's helpers, which are relays too, and Lua's own functions.
  local function handed_to(code, task)
    local values, relay_of_other_mod = {}, nil
    for position, _, value in upvalues.each(code) do
      values[position] = value
    end
    for _, holder in ipairs({ task and type(rawget(task, "arg")) == "table" and task.arg or {}, values }) do
      for _, value in next, holder do
        if type(value) == "function" and debug.getinfo(value, "S").what ~= "C" then
          if not is_relay(value) then
            return value
          elseif debug.getinfo(value, "S").source ~= debug.getinfo(code, "S").source then
            relay_of_other_mod = value
          end
        end
      end
    end
    return relay_of_other_mod
  end

  return {
    is_relay = is_relay,
    behind = function(code, task)
      for _ = 1, MOST_RELAYS do
        code = is_relay(code) and handed_to(code, task) or code
      end
      return code
    end,
  }
end

return relays
