-- Whether a value is a function, or has `__call`.
local real_metatable = require("support.host").real_metatable

---@param value any
---@return boolean
return function(value)
  local metatable = real_metatable(value)
  return type(value) == "function" or type(metatable) == "table" and rawget(metatable, "__call") ~= nil
end
