-- The module that `require "fastclass.cocos"` returns: class() of cocos2d-x 3.4 to 3.17.
local ancestry = require("cocos.ancestry")
local engine = require("engine")
local host = require("support.host")
local install = require("cocos.install")
local origin = require("class.origin")
local peers = require("cocos.peers")
local recording = require("support.recording").current

local presizing = engine.presizing
local allocator = presizing and presizing.new_allocator() or {}

---Looking up an inherited member first fails in each class on the way, and fails sooner in a sparse table.
local CLASS_CAPACITY = 32

local cocos = { iskindof = ancestry.iskindof, clone = require("support.deep_copy").any }

---The table in which `new` looks up `setmetatableindex`. Once installed that is `_G`, where a game may replace it.
---@type table
local home = cocos

---Makes the object inherit from `index`, after anything that it inherits from already.
---@param object table|userdata
---@param index any
local function setmetatableindex(object, index)
  if type(object) == "userdata" then
    object = peers.require(object)
  end
  local metatable = getmetatable(object) or {}
  if not metatable.__index then
    metatable.__index = index
    setmetatable(object --[[@as table]], metatable)
  elseif metatable.__index ~= index then
    setmetatableindex(metatable, index)
  end
end

cocos.setmetatableindex = setmetatableindex

---@param class table
---@param parent any a Lua class, a C++ class that tolua++ has bound, or a function that makes the instances
local function add_parent(class, parent)
  local kind, problem = type(parent), nil
  if kind == "function" then
    problem = class.__create and "more than one creating function"
    class.__create = parent
  elseif kind ~= "table" then
    problem = ('invalid super class type "%s"'):format(kind)
  elseif parent[".isclass"] then
    problem = class.__create and "more than one creating function or native class"
    class.__create = function()
      return parent:create()
    end
  else
    class.super, class.__supers = class.super or parent, class.__supers or {}
    table.insert(class.__supers, parent)
  end
  if problem then
    error(('class() - create class "%s" with %s'):format(tostring(class.__cname), problem), 0)
  end
end

---@param class table
---@return function new
local function constructor_of(class)
  local sizes = presizing and presizing.new_sizes(class)
  return function(...)
    local instance, finish
    if class.__create then
      instance = class.__create(...)
      home.setmetatableindex(instance, class)
    elseif home.setmetatableindex ~= setmetatableindex then
      instance = {}
      home.setmetatableindex(instance, class)
    elseif sizes then
      instance, finish = allocator.allocate(sizes, { __index = class }, nil)
    else
      instance = recording.set_class({}, { __index = class }, class)
    end
    instance.class = class
    instance:ctor(...)
    if finish then
      finish(instance, sizes --[[@as fastclass.Sizes]])
    end
    return instance
  end
end

---@param name string
---@param ... table|function parents, up to the first nil
---@return table
function cocos.class(name, ...)
  local class = engine.new_table(CLASS_CAPACITY)
  class.__cname = name
  for _, parent in ipairs({ ... }) do
    add_parent(class, parent)
  end
  class.__index = class
  setmetatable(
    class,
    { __index = class.__supers and class.__supers[2] and ancestry.searcher(class) or class.super }
  )

  if not class.ctor then
    class.ctor = function() end
  end
  class.new, origin.of[class] = constructor_of(class), origin.caller()
  function class.create(_, ...)
    return class.new(...)
  end
  return class
end

function cocos.install()
  install("fastclass.cocos", cocos, { "class", "iskindof", "setmetatableindex", "clone" })
  home = host.globals
end

return cocos
