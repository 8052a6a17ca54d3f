-- Describes the classes of `Class` to tracking and the ECS, whether fastclass or any class.lua made them.
-- `init.lua` explains each field.
local host = require("support.host")
local upvalues_of = require("support.upvalues")
local wipe = require("engine").wipe

local debug, getmetatable, next, rawget = host.debug, host.getmetatable, host.next, host.rawget
local rawset, type = host.rawset, host.type
local real_metatable = debug.getmetatable or getmetatable

---@param value table
---@return boolean
local function is_class(value)
  local metatable = real_metatable(value)
  return rawget(value, "is_a") ~= nil
    and type(metatable) == "table"
    and rawget(metatable, "__call") ~= nil
    and rawget(value, "__index") ~= nil
end

---@param class table
---@return boolean is_known
---@return any props
local function props_of(class)
  local call = rawget(real_metatable(class), "__call")
  local props = debug.getupvalue and type(call) == "function" and upvalues_of(call).props
  if props then
    return true, props.value
  end
  return rawget(class, "__index") == class, nil
end

---@param props table
---@return fastclass.Renew
local function for_props(props)
  return function(instance, class)
    local slots = rawget(instance, "_")
    if type(slots) ~= "table" or getmetatable(slots) ~= nil or not wipe(instance, class) then
      return false
    end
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
    rawset(instance, "_", slots)
    return true
  end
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
  renewer = function(class)
    local is_known, props = props_of(class)
    if is_known and props == nil then
      return wipe
    end
    return type(props) == "table" and for_props(props) or nil
  end,
}
