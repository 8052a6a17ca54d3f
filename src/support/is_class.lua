-- Tells a class, of any library, from an instance or a table of data.
local dialects = require("support.dialects")
local has_a_function = require("support.has_a_function")
local host = require("support.host")

local real_metatable = host.real_metatable

---@param value any
---@return boolean
return function(value)
  if type(value) ~= "table" then
    return false
  end
  local metatable = real_metatable(value)
  local is_callable = type(metatable) == "table" and rawget(metatable, "__call") ~= nil
  if rawget(value, "__index") ~= nil then
    -- In most libraries, and in plain Lua, a class is the metatable of its instances.
    return is_callable or has_a_function(value)
  elseif is_callable then
    -- In middleclass and classy it is not. But instances can be called too, if their class has `__call`.
    local has_class_as_metatable = rawequal(rawget(metatable, "__index"), metatable) or dialects.of(metatable)
    return not has_class_as_metatable and rawget(value, "class") == nil
  end
  return dialects.of(value) ~= nil
end
