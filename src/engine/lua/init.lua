-- The hot paths in Lua: the engine for hosts without native modules, and what the others fall back on.
local host = require("support.host")

local getmetatable, next, rawget, rawset = host.getmetatable, host.next, host.rawget, host.rawset

---@type fastclass.Engine
return {
  name = "lua",
  new_is_a = require("engine.lua.ancestry"),
  allocator = require("engine.lua.allocate"),
  max_room = 16,

  longest_gap = function(room)
    return room <= 8 and 1021 or room <= 32 and 251 or 61
  end,

  -- Calling `rawget` takes a fifth of a read. Without a raw `_`, `object._` comes back here, and then raises.
  index = function(object, key)
    local slot
    if key ~= "_" then
      slot = object._[key]
    else
      slot = rawget(object, key)[key]
    end
    if slot == nil then
      return getmetatable(object)[key]
    end
    return slot[1]
  end,

  -- Here `object._` could lead to the slots of another object.
  newindex = function(object, key, value)
    local slot = rawget(object, "_")[key]
    if slot ~= nil then
      local old = slot[1]
      slot[1] = value
      slot[2](object, value, old)
    else
      rawset(object, key, value)
    end
  end,

  table_with_room = function()
    return {}
  end,

  wipe = function(full, metatable)
    if getmetatable(full) ~= metatable then
      return false
    end
    for key in next, full do
      full[key] = nil
    end
    return true
  end,
}
