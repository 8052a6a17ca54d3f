-- The classes of `Class`, whether fastclass or any class.lua made them. `init.lua` explains each field.
local host = require("support.host")
local upvalues = require("support.upvalues")

local pairs, real_metatable = host.pairs, host.real_metatable

---Penlight's classes have `is_a` too, but neither of the last two keys.
---@param value table
---@param metatable any
---@return boolean
local function is_class(value, metatable)
  local has_fields = rawget(value, "is_a")
    and rawget(value, "__index")
    and (rawget(value, "_ctor") or rawget(value, "is_instance"))
  return has_fields and type(metatable) == "table" and rawget(metatable, "__call") and true or false
end

---@param slots table an instance's `_`
---@param props table
local function restore_slots(slots, props)
  for key, slot in next, slots do
    -- The older generation gives every instance that slot.
    if key == "_" and type(slot) == "table" then
      slot[1] = nil
    elseif props[key] == nil then
      slots[key] = nil
    end
  end
  for key, setter in pairs(props) do
    local slot = slots[key]
    if type(slot) == "table" then
      slot[1], slot[2] = nil, setter
    else
      slots[key] = { nil, setter }
    end
  end
end

---@type fastclass.Renew
local function renew(instance, class, wipe)
  if class.__index == class then
    return wipe(instance, class)
  end
  -- A hot reload may replace a class's `__call`, and a mod its upvalue, so that is read each time.
  local call = rawget(real_metatable(class) or class, "__call")
  if type(call) ~= "function" then
    return false
  end
  local is_known, props = upvalues.find(call, "props")
  if props == nil then
    return is_known and wipe(instance, class)
  end
  local slots = rawget(instance, "_")
  if type(props) ~= "table" or type(slots) ~= "table" or getmetatable(slots) or not wipe(instance, class) then
    return false
  end
  restore_slots(slots, props)
  rawset(instance, "_", slots)
  return true
end

---@type fastclass.Dialect
return {
  is_class = is_class,
  is_own_metatable = true,
  constructor_keys = { "_ctor" },
  renew = renew,
  class_of = function(_, metatable)
    return metatable and is_class(metatable, real_metatable(metatable)) and metatable or nil
  end,
  parents = function(class)
    return { rawget(class, "_base") }
  end,
  name = function() end,
  slots_of = function(instance, class)
    local slots = rawget(instance, "_")
    -- The game's proxies keep the object that they wrap there.
    local is_slots = type(slots) == "table" and real_metatable(slots) == nil
    return is_slots and type(rawget(class, "__index")) == "function" and slots or nil
  end,
}
