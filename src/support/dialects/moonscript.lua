-- The classes of MoonScript and YueScript. Each keeps its instances' metatable in `__base`, which has the class as
-- `__class`. `init.lua` explains each field.

---@param metatable any
---@return table? class
local function class_with_base(metatable)
  local class = type(metatable) == "table" and rawget(metatable, "__class")
  return type(class) == "table" and rawequal(rawget(class, "__base"), metatable) and class or nil
end

---@type fastclass.Dialect
return {
  constructor_keys = { "__init" },
  is_class = function(value)
    return rawequal(class_with_base(rawget(value, "__base")), value)
  end,
  class_of = function(object, metatable)
    -- A child's `__base` has its parent's as its metatable.
    return not class_with_base(object) and class_with_base(metatable) or nil
  end,
  parents = function(class)
    return { rawget(class, "__parent") }
  end,
  name = function(class)
    return rawget(class, "__name")
  end,
  methods = function(class)
    return rawget(class, "__base")
  end,
  renew = function(instance, class, wipe)
    return wipe(instance, class.__base)
  end,
}
