-- `Class`. Mods reach into its upvalues `__index` and `__newindex`, so it is a Lua function with those names.
local binder = require("class.construction")
local engine = require("engine")
local host = require("support.host")
local origin = require("class.origin")
local shapes = require("class.shapes")

local next, rawget, setmetatable, type = host.next, host.rawget, host.setmetatable, host.type
local builtin_pairs, is_luajit, table_with_room = host.builtin_pairs, host.is_luajit, engine.table_with_room
local __index, __newindex, is_a, copy = engine.index, engine.newindex, engine.new_is_a(), engine.copy
local bind, origins, caller = binder(is_a, engine.allocator(shapes.observer)), origin.of, origin.caller

local definition = {}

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
function definition.Class(base, constructor, props)
  local class, inherited
  local base_type = type(base)
  if base_type == "table" then
    if copy and pairs == builtin_pairs then
      class, inherited = copy(base), copy(base)
    end
    if not class then
      if is_luajit then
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
  call, class.is_instance = bind(class, props)
  origins[class] = caller(constructor)
  classes[setmetatable(class, { __call = call })] = inherited
  return class
end

---@param class table
function definition.ReloadedClass(class)
  local classes = registry_home.ClassRegistry or own_registry
  classes[class] = nil
end

function definition.HandleClassInstanceTracking()
  if on_frame then
    on_frame()
  end
end

---@param new_on_frame? fun() what `HandleClassInstanceTracking` does from now on
function definition.on_frame(new_on_frame)
  on_frame = new_on_frame
end

function definition.use_global_registry()
  registry_home = host.globals
  own_registry = registry()
end

definition.registry, definition.is_class, definition.is_a, definition.bind = registry, is_class, is_a, bind

return definition
