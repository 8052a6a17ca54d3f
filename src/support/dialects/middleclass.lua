-- The classes of middleclass. Each keeps its instances' metatable in `__instanceDict`. `init.lua` explains each field.

---@param value any
---@return boolean
local function is_class(value)
  return type(value) == "table" and type(rawget(value, "__instanceDict")) == "table"
end

---@type fastclass.Dialect
return {
  is_class = is_class,
  constructor_keys = { "initialize" },
  class_of = function(object, metatable)
    local class = rawget(object, "class")
    return is_class(class) and rawequal(rawget(class, "__instanceDict"), metatable) and class or nil
  end,
  parents = function(class)
    return { rawget(class, "super") }
  end,
  name = function(class)
    return rawget(class, "name")
  end,
  methods = function(class)
    return rawget(class, "__instanceDict")
  end,
  part_of = function(class)
    return rawget(class, "static")
  end,
  renew = function(instance, class, wipe)
    return wipe(instance, class.__instanceDict) and rawset(instance, "class", class) ~= nil
  end,
}
