-- The module that `require "fastclass.cocos.legacy"` returns: class() of cocos2d-x 3.3's extern.lua.
local host = require("support.host")
local origin = require("class.origin")
local set_global = require("support.globals")
local shapes = require("class.shapes")

local type = host.type
local allocate = shapes.allocate

local NATIVE, LUA = 1, 2

local legacy = { clone = require("support.deep_copy").any }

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
---@return function
local function constructor_of(class)
  local shape = shapes.new(class)
  return function(...)
    local instance = allocate(nil, shape, class)
    instance.class = class
    instance:ctor(...)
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
  class.new, origin.of[class] = constructor_of(class), origin.caller()
  return class
end

function legacy.install()
  set_global("class", legacy.class)
  set_global("clone", legacy.clone)
  home = host.globals
end

return legacy
