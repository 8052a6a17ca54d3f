-- What the two `class` functions with one parent share: that of cocos2d-x 3.3, and quick-cocos2d-x's.
local engine = require("engine")
local recording = require("support.recording").current

local presizing = engine.presizing
local allocator = presizing and presizing.new_allocator() or {}

---The values of `__ctype`: whether the instances are C++ objects, made by a function, or Lua tables.
local NATIVE, LUA = 1, 2

local single_parent = {}

---@param parent any
---@return boolean is_native whether a class with that parent has its instances made by a function
function single_parent.is_native(parent)
  return type(parent) == "function" or type(parent) == "table" and parent.__ctype == NATIVE
end

---Makes a class whose `new` gets an object from a function, and copies the class's members onto it.
---@param name any
---@param parent table|function
---@return table class
function single_parent.native_class(name, parent)
  local class = { __create = parent }
  if type(parent) == "table" then
    for key, member in pairs(parent) do
      class[key] = member
    end
    class.__create, class.super = parent.__create, parent
  else
    class.ctor = function() end
  end
  class.__cname, class.__ctype = name, NATIVE

  function class.new(...)
    local instance = class.__create(...)
    for key, member in pairs(class) do
      instance[key] = member
    end
    instance.class = class
    instance:ctor(...)
    return instance
  end
  return class
end

---@param class table
---@return function new
local function plain_constructor(class)
  return function(...)
    local instance = recording.set_class({}, class)
    instance.class = class
    instance:ctor(...)
    return instance
  end
end

---The same for the `direct` engine, which makes instances at their final size.
---@param class table
---@return function new
local function presizing_constructor(class)
  ---@cast presizing -nil
  local sizes = presizing.new_sizes()
  return function(...)
    local instance, finish = allocator.allocate(sizes, class, nil)
    instance.class = class
    instance:ctor(...)
    if finish then
      finish(instance, sizes)
    end
    return instance
  end
end

---Turns a table into a class that is the metatable of its instances.
---@param name any
---@param class table
function single_parent.finish_lua_class(name, class)
  class.__cname = name
  class.__ctype = LUA
  class.__index = class
  class.new = presizing and presizing_constructor(class) or plain_constructor(class)
end

return single_parent
