-- The classes of cocos2d-x's `class`, whether fastclass or cocos2d-x made them. `init.lua` explains each field.

---@param value any
---@return boolean
local function is_class(value)
  return type(value) == "table" and rawget(value, "__cname") and rawget(value, "new") and true or false
end

---@type fastclass.Renew
local function renew(instance, class, wipe)
  local metatable = class
  if not rawget(class, "__ctype") then
    -- Since cocos2d-x 3.4, each instance has a metatable of its own.
    metatable = getmetatable(instance)
    local is_unchanged = type(metatable) == "table"
      and getmetatable(metatable) == nil
      and metatable.__index == class
      and next(metatable) == "__index"
      and next(metatable, "__index") == nil
    if not is_unchanged then
      return false
    end
  end
  return not class.__create and wipe(instance, metatable) and rawset(instance, "class", class) ~= nil
end

---@param object userdata
---@return any class which a C++ object keeps in its peer
local function class_in_peer(object)
  return (object --[[@as table]]).class
end

---@type fastclass.Dialect
return {
  is_class = is_class,
  constructor_keys = { "ctor" },
  factory_key = "new",
  renew = renew,
  class_of = function(object)
    local class
    if type(object) == "table" then
      class = rawget(object, "class")
    else
      class = select(2, pcall(class_in_peer, object))
    end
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
