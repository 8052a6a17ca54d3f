-- Makes a used instance what it was before its constructor ran, without allocating.
local clear = require("fastclass.luajit_table").clear
local engine = require("fastclass.engine")
local is_class = require("fastclass.class").is_class
local upvalues_of = require("fastclass.upvalues")

local getmetatable, next, rawget, rawset, type = getmetatable, next, rawget, rawset, type

---False if its metatable or its slots have been changed beyond repair.
---@alias fastclass.Renew fun(instance: table, class: table): boolean

---Removes every field and keeps the room for them, unless the metatable is another one.
---@type fun(instance: table, metatable: table?): boolean
local wipe

if engine.name ~= "lua" then
  wipe = require("fastclass.native.wipe")[engine.name]
elseif clear then
  function wipe(instance, metatable)
    if getmetatable(instance) ~= metatable then
      return false
    end
    clear(instance)
    return true
  end
else
  function wipe(instance, metatable)
    if getmetatable(instance) ~= metatable then
      return false
    end
    for key in next, instance do
      instance[key] = nil
    end
    return true
  end
end

---@param class table
---@return boolean is_known
---@return any props
local function props_of(class)
  local call = getmetatable(class).__call
  local props = rawget(_G, "debug") and type(call) == "function" and upvalues_of(call).props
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
    for key in next, slots do
      if props[key] == nil then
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

---@type fastclass.Renew
local function renew_legacy(instance, class)
  if not wipe(instance, class) then
    return false
  end
  instance.class = class
  return true
end

---@type fastclass.Renew
local function renew_cocos(instance, class)
  local metatable = getmetatable(instance)
  local is_as_made = type(metatable) == "table"
    and getmetatable(metatable) == nil
    and metatable.__index == class
    and next(metatable) == "__index"
    and next(metatable, "__index") == nil
  if not (is_as_made and wipe(instance, metatable)) then
    return false
  end
  instance.class = class
  return true
end

---@param class table
---@param is_cocos boolean
---@return fastclass.Renew?
return function(class, is_cocos)
  if is_cocos then
    return not class.__create and (rawget(class, "__ctype") and renew_legacy or renew_cocos) or nil
  elseif not is_class(class) then
    return nil
  end
  local is_known, props = props_of(class)
  if is_known and props == nil then
    return wipe
  end
  return type(props) == "table" and for_props(props) or nil
end
