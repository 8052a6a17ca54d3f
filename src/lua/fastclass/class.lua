-- The class shell. Mods reach into the upvalues `__index` and `__newindex` of `Class`, so it is a Lua
-- function with those names.
local allocators = require("fastclass.engine.allocators")
local engine = require("fastclass.engine")
local new_call = require("fastclass.call")

local rawequal, rawget, setmetatable, type = rawequal, rawget, setmetatable, type
local __index, __newindex, is_a, copy = engine.index, engine.newindex, engine.is_a, engine.copy

-- On 5.1 this is not the global `next`. One that can be dumped comes from a `pairs` of the program's.
local raw_iterator = pairs({})
raw_iterator = not pcall(string.dump, raw_iterator) and raw_iterator

local shell = {}

local own_registry = {}

---Where `ClassRegistry` is looked up. Once installed that is `_G`, where a program may replace it.
---@type table
local registry_home = {}

---@type fun()?
local on_frame

---@return table<table, table>
local function registry()
  return rawget(registry_home, "ClassRegistry") or own_registry
end

---@param value table
---@return boolean
local function is_class(value)
  return rawget(value, "is_instance") ~= nil
end

---@param base any a class to inherit from, or the constructor if there is no base
---@param constructor? function
---@param props? table
---@return table
function shell.Class(base, constructor, props)
  local class, inherited
  if type(base) == "table" then
    local iterate, state, first, closing = pairs(base)
    if copy and iterate == raw_iterator and first == nil and rawequal(state, base) then
      class, inherited = copy(base), copy(base)
    else
      class, inherited =
        { __index = false, _base = false, is_a = false, is_class = false, is_instance = false }, {}
      for key, member in iterate, state, first, closing do
        class[key], inherited[key] = member, member
      end
    end
    class._base = base
    class.is_a, class.is_class = is_a, is_class
  else
    if not constructor and type(base) == "function" then
      constructor = base
    end
    inherited = {}
    class = { __index = false, _ctor = false, is_a = is_a, is_class = is_class, is_instance = false }
  end

  class._ctor = constructor
  if props == nil then
    class.__index = class
  else
    class.__index, class.__newindex = __index, __newindex
  end
  class.is_instance = function(value)
    return type(value) == "table" and is_a(value, class)
  end

  local classes = rawget(registry_home, "ClassRegistry") or own_registry
  classes[setmetatable(class, { __call = new_call(class, props) })] = inherited
  return class
end

---@param class table
function shell.ReloadedClass(class)
  registry()[class] = nil
end

function shell.HandleClassInstanceTracking()
  if on_frame then
    on_frame()
  end
end

---Has every construction recorded and every frame reported, or neither.
---@param record_for? fun(class: table): fastclass.Record
---@param new_on_frame? fun()
function shell.observe(record_for, new_on_frame)
  allocators.tracker[1], on_frame = record_for, new_on_frame
end

function shell.use_global_registry()
  registry_home = _G
  own_registry = registry()
end

shell.registry, shell.is_class = registry, is_class

return shell
