-- Classes that are plain metatables: those of classic, hump, Penlight and 30log, and those that a program writes by
-- hand. Any table with a metatable may be an instance of one. `init.lua` explains each field.
local has_a_function = require("support.has_a_function")
local host = require("support.host")

local real_metatable = host.real_metatable

---@param metatable any
---@param key string
---@return any
local function metamethod(metatable, key)
  return type(metatable) == "table" and rawget(metatable, key) or nil
end

---@param metatable table
---@return boolean has_instances whether it is itself a class, and does not just forward to one
local function is_class_as_metatable(metatable)
  local index = rawget(metatable, "__index")
  return rawequal(index, metatable) or index and real_metatable(metatable) and true or false
end

---@param value table
---@param metatable table?
---@return boolean
local function is_class(value, metatable)
  local index, is_callable = rawget(value, "__index"), metamethod(metatable, "__call") and true
  if index then
    return rawequal(index, value)
      or is_callable
      or type(index) == "function"
      or type(rawget(value, "new")) ~= "nil"
  elseif metatable and is_class_as_metatable(metatable) then
    return false
  elseif is_callable then
    -- An instance can be called too, if its class has `__call`. But it holds data, and inherits its methods.
    return type(next(value)) == "nil" or has_a_function(value) or not metamethod(metatable, "__index")
  end
  return type(rawget(value, "new")) == "function"
end

---@param object table
---@param metatable table?
---@return table? class
local function class_of(object, metatable)
  local is_a_metatable = rawget(object, "__index") or rawget(object, "__call")
  if not metatable or is_a_metatable then
    return nil
  end
  local index, first_key = rawget(metatable, "__index"), next(metatable)
  local is_only_for_collector = (rawequal(first_key, "__mode") or rawequal(first_key, "__gc"))
    and not next(metatable, first_key)
  if is_only_for_collector or rawequal(index, host.globals) or rawequal(object, host.globals) then
    return nil -- A weak table, one that waits to be finalized, or an environment.
  elseif
    type(index) ~= "table"
    or rawget(metatable, "__name")
    or is_class(metatable, real_metatable(metatable))
  then
    return metatable
  end
  return index
end

---@param class table
---@return any[]
local function parents(class)
  -- hump lists them in `__includes`, which may also be just one.
  local included = rawget(class, "__includes")
  if type(included) == "table" then
    return real_metatable(included) and { included } or { unpack(included) }
  end
  return { rawget(class, "super") or rawget(class, "_base") or metamethod(real_metatable(class), "__index") }
end

return {
  is_class = is_class,
  class_of = class_of,
  parents = parents,
  constructor_keys = { "initialize", "init", "_init", "__init", "new" },
  may_be_class = function(value, metatable)
    local is_instance = metatable and is_class_as_metatable(metatable)
    return not is_instance and rawget(value, "__name") == nil and has_a_function(value)
  end,
  name = function(class)
    -- Penlight and hump copy a parent's members, and its name with them.
    local parent = parents(class)[1]
    for _, key in ipairs({ "__name", "name", "_name" }) do
      local name = rawget(class, key)
      if type(name) == "string" and not (type(parent) == "table" and rawequal(rawget(parent, key), name)) then
        return name
      end
    end
  end,
}
