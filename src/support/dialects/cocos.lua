-- Describes the classes of cocos2d-x's `class` to tracking and the ECS, whether fastclass or cocos2d-x made them.
-- `init.lua` explains each field.

---@param value any
---@return boolean
local function is_class(value)
  return type(value) == "table" and rawget(value, "__cname") ~= nil and rawget(value, "new") ~= nil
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
}
