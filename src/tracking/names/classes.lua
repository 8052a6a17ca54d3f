-- Says of which class a table is an instance.
--
-- The dialects know `Class`, cocos2d-x's classes and templates. Any other table with a metatable is taken for an
-- instance too, as other class libraries all work that way.
local dialects = require("support.dialects")
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local fastclass = require("init")

local classes = {}

---@param object table
---@return boolean
function classes.is_class(object)
  -- middleclass keeps the metatable of a class's instances in `__instanceDict`.
  return rawget(object, "__index") ~= nil or rawget(object, "__instanceDict") ~= nil
end

---@param object table
---@param metatable any
---@return table? class
local function foreign_class_of(object, metatable)
  if
    type(metatable) ~= "table"
    or classes.is_class(object)
    or rawequal(object, fastclass)
    or rawequal(object, host.globals)
  then
    return nil
  end
  local class, index = rawget(object, "class"), rawget(metatable, "__index")
  if type(class) == "table" and rawequal(rawget(class, "__instanceDict"), metatable) then
    return class
  end
  local only_key = next(metatable, (next(metatable))) == nil and next(metatable)
  if rawequal(index, host.globals) or only_key == "__mode" or only_key == "__gc" then
    -- An environment, a weak table, or one that only waits to be finalized.
    return nil
  end
  return type(index) == "table" and rawget(metatable, "__name") == nil and index or metatable
end

---@param object table
---@param metatable any its own
---@return table? class
---@return fastclass.Dialect? dialect nil for the class of another library
function classes.of(object, metatable)
  local class, dialect = dialects.class_of(object, metatable)
  return class or foreign_class_of(object, metatable), dialect
end

---@return fun(object: table, metatable: any): table?, fastclass.Dialect? class_of `classes.of`, quicker for many objects
function classes.recogniser()
  local dialect_of = {}
  return function(object, metatable)
    if dialect_of[metatable] then
      return metatable, dialect_of[metatable]
    end
    local class, dialect = classes.of(object, metatable)
    if dialect and rawequal(class, metatable) then
      dialect_of[metatable] = dialect
    end
    return class, dialect
  end
end

return classes
