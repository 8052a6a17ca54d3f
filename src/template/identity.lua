-- Which tables in Properties are not data. A copy of a class, a script or an entity would be another one, so instances
-- share these.
local has_a_function = require("support.has_a_function")
local host = require("support.host")
local is_class = require("support.is_class")

local real_metatable = host.real_metatable

local identity = {}

---Whether a table with this metatable could be a class or an entity. If so, the native copy leaves the work to Lua.
---@param metatable any
---@return boolean
function identity.may_come_from(metatable)
  return type(metatable) == "table"
    and (rawget(metatable, "fastclass_has_identity") ~= nil or rawget(metatable, "__call") ~= nil)
end

---@param value table
---@return boolean
local function is_script(value)
  return type(rawget(value, "Properties")) == "table" and has_a_function(value)
end

---A quick test that is true of most data, and of nothing else.
---@param value table
---@return boolean
local function is_plain_data(value)
  return not (real_metatable(value) or value.__index or value.__cname or value.Properties)
end
identity.is_plain_data = is_plain_data

---@param value table
---@return boolean
function identity.has(value)
  if is_plain_data(value) then
    return false
  end
  local metatable = real_metatable(value)
  return type(metatable) == "table" and rawget(metatable, "fastclass_has_identity") ~= nil
    or is_class(value)
    or is_script(value)
end

return identity
