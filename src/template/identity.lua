-- Which tables in Properties are not data. A copy of a class, a script or an entity would be another one, so instances
-- share these.
local dialects = require("support.dialects")
local host = require("support.host")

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
function identity.has(value)
  if dialects.is_plain_data(value) then
    return false
  end
  local metatable = real_metatable(value)
  return type(metatable) == "table" and rawget(metatable, "fastclass_has_identity") ~= nil
    or dialects.of(value) ~= nil
    or dialects.is_script(value)
end

return identity
