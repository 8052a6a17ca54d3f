-- Makes a used component what it was before its constructor ran, without allocating, so that a pool can reuse it.
local dialects = require("support.dialects")
local host = require("support.host")
local upvalues = require("support.upvalues")
local wipe = require("engine").wipe

local pairs = host.pairs
local real_metatable = host.real_metatable

---Returns false if the instance has been changed beyond repair.
---@alias fastclass.Renew fun(instance: table, class: table): boolean

---A hot reload may replace a class's `__call`, and a mod the upvalue, so this is read at each reuse.
---@param class table from `Class`
---@return boolean is_known
---@return any props
local function props_of(class)
  local call = rawget(real_metatable(class) or class, "__call")
  if type(call) ~= "function" then
    return false, nil
  end
  return upvalues.find(call, "props")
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
local function renew_class_instance(instance, class)
  if class.__index == class then
    return wipe(instance, class)
  end
  local is_known, props = props_of(class)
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

---@param instance table
---@param class table
---@param metatable table the one that the instance must still have
---@return boolean
local function renew_with_class_field(instance, class, metatable)
  if not wipe(instance, metatable) then
    return false
  end
  rawset(instance, "class", class)
  return true
end

---@type fastclass.Renew
local function renew_cocos_instance(instance, class)
  if class.__create then
    return false
  elseif rawget(class, "__ctype") then
    return renew_with_class_field(instance, class, class)
  end
  -- Since cocos2d-x 3.4, each instance has a metatable of its own.
  local metatable = getmetatable(instance)
  local is_unchanged = type(metatable) == "table"
    and getmetatable(metatable) == nil
    and metatable.__index == class
    and next(metatable) == "__index"
    and next(metatable, "__index") == nil
  return is_unchanged and renew_with_class_field(instance, class, metatable)
end

---@type fastclass.Renew
local function renew_middleclass_instance(instance, class)
  return renew_with_class_field(instance, class, class.__instanceDict)
end

---@param class table
---@return fastclass.Renew? renew nil if instances of that library cannot be reused
---@return string? constructor_key
return function(class)
  local dialect = dialects.of(class)
  if dialect and dialect.factory_key then
    return renew_cocos_instance, dialect.constructor_key
  elseif dialect and (rawget(class, "_ctor") or rawget(class, "is_instance")) then
    -- Penlight's classes look like those of `Class`, but have neither of these.
    return renew_class_instance, dialect.constructor_key
  elseif rawget(class, "__instanceDict") then
    return renew_middleclass_instance, "initialize"
  end
end
