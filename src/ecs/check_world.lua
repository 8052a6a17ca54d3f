-- The error of a world's method, raised at the line that called it.
local host = require("support.host")

local error, rawget, type = host.error, host.rawget, host.type

---@param world any
---@param method string
---@param problem? string|false
return function(world, method, problem)
  if type(world) ~= "table" or not rawget(world, "_entities") then
    problem = ("call it with a colon, as world:%s(...)"):format(method)
  end
  if problem then
    error(method .. ": " .. problem, 3)
  end
end
