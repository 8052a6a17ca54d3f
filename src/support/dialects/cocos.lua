-- Describes the classes of cocos2d-x's `class` to tracking and the ECS, whether fastclass or cocos2d-x made them.
-- `init.lua` explains each field.
local host = require("support.host")
local wipe = require("engine").wipe

local getmetatable, next, rawget, type = host.getmetatable, host.next, host.rawget, host.type

---@param value any
---@return boolean
local function is_class(value)
  return type(value) == "table" and rawget(value, "__cname") ~= nil and rawget(value, "new") ~= nil
end

---@type fastclass.Renew
local function renew_with_class_as_metatable(instance, class)
  if not wipe(instance, class) then
    return false
  end
  instance.class = class
  return true
end

---@type fastclass.Renew
local function renew_with_own_metatable(instance, class)
  local metatable = getmetatable(instance)
  local is_unchanged = type(metatable) == "table"
    and getmetatable(metatable) == nil
    and metatable.__index == class
    and next(metatable) == "__index"
    and next(metatable, "__index") == nil
  if not (is_unchanged and wipe(instance, metatable)) then
    return false
  end
  instance.class = class
  return true
end

---@type fastclass.Dialect
return {
  is_class = is_class,
  constructor_key = "ctor",
  marker = "class",
  factory_key = "new",
  class_of = function(object)
    local class = rawget(object, "class")
    return class and is_class(class) and class or nil
  end,
  parents = function(class)
    local supers, parents = rawget(class, "__supers"), { rawget(class, "super") }
    for _, parent in next, type(supers) == "table" and supers or {} do
      parents[#parents + 1] = parent
    end
    return parents
  end,
  name = function(class)
    return rawget(class, "__cname")
  end,
  renewer = function(class)
    return not class.__create
        and (rawget(class, "__ctype") and renew_with_class_as_metatable or renew_with_own_metatable)
      or nil
  end,
}
