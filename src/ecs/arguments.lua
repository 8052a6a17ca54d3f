-- Checks the arguments of the ECS's methods. Each `why_not` function returns the problem, or nil if there is none.
local dialects = require("support.dialects")
local is_callable = require("support.is_callable")

local arguments = {}

---@param owner string what the manual calls the object
---@param private_field string one that each such object has
---@return fun(self: any, method: string, problem?: string|false) check raises at the line that called the method
function arguments.checker(owner, private_field)
  return function(self, method, problem)
    if type(self) ~= "table" or rawget(self, private_field) == nil then
      problem = ("call it with a colon, as %s:%s(...)"):format(owner, method)
    end
    if problem then
      error(method .. ": " .. problem, 3)
    end
  end
end

arguments.check_world = arguments.checker("world", "_entities")

---@param value any
---@param example string such as "function(entity)"
---@return string? problem
function arguments.why_not_callable(value, example)
  if not is_callable(value) then
    return ("pass a %s; got %s"):format(example, type(value))
  end
end

---@param value any
---@return string? problem
function arguments.why_not_a_class(value)
  if type(value) == "string" then
    return "pass the class itself, not its name"
  elseif type(value) ~= "table" then
    return ("expected a component class, got %s"):format(type(value))
  elseif not dialects.of_claimed(value) then
    return "expected a component class, as Class(...) or class(...) returns, not an instance or a plain table"
  end
end

---@param value any
---@return boolean
function arguments.is_entity(value)
  return type(value) == "table" and rawget(value, "_set") ~= nil
end

return arguments
