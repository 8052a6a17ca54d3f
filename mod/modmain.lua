-- Starts the mod, unless modworldgenmain.lua has, and schedules the automatic report.
local context = GLOBAL.kleiloadlua(MODROOT .. "startup.lua")(GLOBAL, MODROOT, GetModConfigData)

local interval = GetModConfigData and GLOBAL.tonumber(GetModConfigData("report_days")) or 0
if interval > 0 then
  local days = 0
  local function on_new_day()
    days = days + 1
    if days % interval == 0 then
      context.report_automatically()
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
