-- Starts the mod, unless modworldgenmain.lua has, and begins what its options ask for.
local commands = GLOBAL.kleiloadlua(MODROOT .. "startup.lua")(GLOBAL, MODROOT, GetModConfigData).commands

---@param name string
---@return number
local function option(name)
  return GetModConfigData and GLOBAL.tonumber(GetModConfigData(name)) or 0
end

local interval, watch_ms = option("report_days"), option("watch_ms")
if interval > 0 then
  local days = 0
  local function on_new_day()
    days = days + 1
    if days % interval == 0 then
      commands.report_automatically()
    end
  end
  AddSimPostInit(function()
    local world = GLOBAL.rawget(GLOBAL, "TheWorld")
    if world then
      world:WatchWorldState("cycles", on_new_day)
    else
      GLOBAL.GetWorld():ListenForEvent("daycomplete", on_new_day)
    end
  end)
end

if watch_ms > 0 then
  AddSimPostInit(function()
    commands.c_watch(watch_ms)
  end)
end
