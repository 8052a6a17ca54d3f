-- The class shell. Mods reach into the upvalues `__index` and `__newindex` of `Class`, so it is a Lua
-- function with those names.
local allocators = require("fastclass.engine.allocators")
local bind = require("fastclass.bound")
local engine = require("fastclass.engine")
local origin_of = require("fastclass.origin")
local raw_pairs = require("fastclass.raw_pairs")

local next, rawget, setmetatable, type = next, rawget, setmetatable, type
local on_luajit, table_with_room = rawget(_G, "jit") ~= nil, engine.table_with_room
local __index, __newindex, is_a, copy = engine.index, engine.newindex, engine.is_a, engine.copy

local shell = {}

local own_registry = {}

---Where `ClassRegistry` is looked up. Once installed that is `_G`, where a program may replace it.
---@type table
local registry_home = {}

---@type fun()?
local on_frame

---@return table<table, table>
local function registry()
  return registry_home.ClassRegistry or own_registry
end

---@param value table
---@return boolean
local function is_class(value)
  return rawget(value, "is_instance") ~= nil
end

---@param base table
---@return table
---@return table
local function two_with_room_for(base)
  local count = 0
  for _ in next, base do
    count = count + 1
  end
  return table_with_room(count + 1), table_with_room(count)
end

---@param base any a class to inherit from, or the constructor if there is no base
---@param constructor? function
---@param props? table
---@return table
function shell.Class(base, constructor, props)
  local class, inherited
  local base_type = type(base)
  if base_type == "table" then
    if copy and pairs == raw_pairs then
      class, inherited = copy(base), copy(base)
    end
    if not class then
      if on_luajit then
        class, inherited = two_with_room_for(base)
      else
        class, inherited =
          { __index = false, _base = false, _ctor = false, is_a = false, is_class = false }, {}
      end
      for key, member in pairs(base) do
        class[key] = member
        inherited[key] = member
      end
    end
    class._base, class._ctor = base, constructor
    class.is_a, class.is_class = is_a, is_class
    if props ~= nil then
      class.__index = __index
    end
  else
    if not constructor and base_type == "function" then
      constructor = base
    end
    inherited = {}
    class = { __index = __index, _ctor = constructor, is_a = is_a, is_class = is_class, is_instance = false }
  end

  if props == nil then
    class.__index = class
  else
    class.__newindex = __newindex
  end

  local classes = registry_home.ClassRegistry or own_registry
  local call
  call, class.is_instance = bind(class, props, origin_of(constructor))
  classes[setmetatable(class, { __call = call })] = inherited
  return class
end

---@param class table
function shell.ReloadedClass(class)
  local classes = registry_home.ClassRegistry or own_registry
  classes[class] = nil
end

function shell.HandleClassInstanceTracking()
  if on_frame then
    on_frame()
  end
end

---Has every construction recorded and every frame reported, or neither.
---@param record_for? fun(shape: fastclass.Shape): fastclass.Record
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
