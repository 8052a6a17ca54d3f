-- Describes the classes of `Class` to tracking and the ECS, whether fastclass or any class.lua made them.
-- `init.lua` explains each field.
local host = require("support.host")

local real_metatable = host.real_metatable

---@param value table
---@return boolean
local function is_class(value)
  local metatable = real_metatable(value)
  return rawget(value, "is_a") ~= nil
    and type(metatable) == "table"
    and rawget(metatable, "__call") ~= nil
    and rawget(value, "__index") ~= nil
end

---@type fastclass.Dialect
return {
  is_class = is_class,
  constructor_key = "_ctor",
  class_of = function(_, metatable)
    return metatable and is_class(metatable) and metatable or nil
  end,
  slots_of = function(instance, class)
    local slots = rawget(instance, "_")
    -- The game's proxies keep the object that they wrap there.
    local is_slots = type(slots) == "table" and real_metatable(slots) == nil
    return is_slots and type(rawget(class, "__index")) == "function" and slots or nil
  end,
  parents = function(class)
    return { rawget(class, "_base") }
  end,
}
