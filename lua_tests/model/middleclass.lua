-- Stands in for middleclass, with the traits that fastclass relies on: a class is not its instances' metatable, but has
-- that as `__instanceDict`, each instance has a field `class`, and a class looks its members up in its `static`.
return function(name, super)
  local methods = {}
  for key, method in pairs(super and super.__instanceDict or {}) do
    methods[key] = method
  end
  methods.__index = methods
  local function new(class, ...)
    local instance = setmetatable({ class = class }, methods)
    instance:initialize(...)
    return instance
  end
  local static = setmetatable({}, {
    __index = function(_, key)
      return key == "new" and new or methods[key]
    end,
  })
  local class = { name = name, super = super, static = static, __instanceDict = methods }
  return setmetatable(class, { __index = static, __newindex = methods, __call = new })
end
