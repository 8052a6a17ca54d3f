-- The module that `require "fastclass.cocos.legacy"` returns: class() of cocos2d-x 3.3's extern.lua.
local allocate_generally = require("fastclass.engine.allocators").general
local origin_of = require("fastclass.origin")
local set_global = require("fastclass.globals")
local shapes = require("fastclass.shapes")

local NATIVE, LUA = 1, 2

local legacy = { clone = require("fastclass.deep_copy").any }

---Where `clone` is looked up. Once installed that is `_G`, where a game may replace it.
---@type table
local home = legacy

---@param parent table|function
---@return table
local function native_class(parent)
  local class = { __create = parent }
  if type(parent) == "table" then
    for key, member in pairs(parent) do
      class[key] = member
    end
    class.__create, class.super = parent.__create, parent
  end
  class.__ctype, class.ctor = NATIVE, function() end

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
---@param origin fastclass.Origin
---@return function
local function constructor_of(class, origin)
  local allocate, shape = shapes.start(class, origin)
  return function(...)
    local instance = allocate(nil, shape)
    if instance then
      instance.class = class
      instance:ctor(...)
      return instance
    end

    instance = allocate_generally(nil, shape)
    instance.class = class
    instance:ctor(...)
    if shape[3] <= 0 then
      allocate = shapes.learn(shape, instance)
    end
    return instance
  end
end

---@param name string
---@param parent any a class, a plain table or a creating function; anything else is ignored
---@return table
function legacy.class(name, parent)
  local kind = type(parent)
  if kind == "function" or (kind == "table" and parent.__ctype == NATIVE) then
    local class = native_class(parent)
    class.__cname = name
    return class
  end

  local class
  if kind == "table" then
    class = home.clone(parent)
    class.super = parent
  else
    class = { ctor = function() end }
  end
  class.__cname = name
  class.__ctype = LUA
  class.__index = class
  class.new = constructor_of(class, origin_of())
  return class
end

function legacy.install()
  set_global("class", legacy.class)
  set_global("clone", legacy.clone)
  home = _G
end

return legacy
