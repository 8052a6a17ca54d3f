-- Stands in for middleclass, with the traits that the ECS relies on: a class is not its instances' metatable, but has
-- that as `__instanceDict`, and each instance has a field `class`.
return function(name)
  local methods = {}
  methods.__index = methods
  local function new(class, ...)
    local instance = setmetatable({ class = class }, methods)
    instance:initialize(...)
    return instance
  end
  local class = { name = name, __instanceDict = methods, new = new }
  return setmetatable(class, { __index = methods, __newindex = methods, __call = new })
end
