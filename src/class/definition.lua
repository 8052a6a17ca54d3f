-- `Class`. Mods reach into its upvalues `__index` and `__newindex`, so it is a Lua function with those names.
local binder = require("class.construction")
local engine = require("engine")
local host = require("support.host")
local origin = require("class.origin")
local runtime = require("support.runtime")
local shapes = require("class.shapes")

local next, rawget, setmetatable, type = host.next, host.rawget, host.setmetatable, host.type
local builtin_pairs, is_luajit, table_with_room =
  runtime.builtin_pairs, runtime.is_luajit, engine.table_with_room
local __index, __newindex, is_a, copy = engine.index, engine.newindex, engine.new_is_a(), engine.copy
local origins, caller = origin.of, origin.caller

local definition = {}

local own_registry = {}

---The `Class` of each generation.
---@type table<function, true>
local is_ours = setmetatable({}, { __mode = "k" })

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

---@param generation fastclass.Generation
---@return function Class
---@return fastclass.Bind
function definition.for_generation(generation)
  local bind = binder(is_a, engine.allocator(shapes.observer, generation.extra_setter))
  local has_is_instance, new_is_a = generation.has_is_instance, generation.has_own_is_a and engine.new_is_a
  local own_is_class = generation.has_is_class and is_class or nil

  ---@param base any a class to inherit from, or the constructor if there is no base
  ---@param constructor? function
  ---@param props? table
  ---@return table
  local function Class(base, constructor, props)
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
            { __index = false, _base = false, _ctor = false, is_a = false, is_class = nil }, {}
        end
        for key, member in pairs(base) do
          class[key] = member
          inherited[key] = member
        end
      end
      class._base, class._ctor = base, constructor
      class.is_a = is_a
      if own_is_class then
        class.is_class = own_is_class
      end
      if props ~= nil then
        class.__index = __index
      end
    else
      if not constructor and base_type == "function" then
        constructor = base
      end
      inherited = {}
      class =
        { __index = __index, _ctor = constructor, is_a = is_a, is_class = own_is_class, is_instance = nil }
    end

    if props == nil then
      class.__index = class
    else
      class.__newindex = __newindex
    end

    local classes = registry_home.ClassRegistry or own_registry
    local call, is_instance = bind(class, props)
    if has_is_instance then
      class.is_instance = is_instance
    end
    if new_is_a then
      class.is_a = new_is_a()
    end
    origins[class] = caller(constructor)
    classes[setmetatable(class, { __call = call })] = inherited
    return class
  end
  is_ours[Class] = true
  return Class, bind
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

---@return boolean has_rival whether the global `Class` is that of a class.lua which fastclass has not replaced
function definition.has_rival()
  local Class, classes = rawget(host.globals, "Class"), rawget(host.globals, "ClassRegistry")
  return type(Class) == "function"
    and not is_ours[Class]
    and type(classes) == "table"
    and classes ~= own_registry
end

function definition.use_global_registry()
  registry_home = host.globals
  own_registry = registry()
end

definition.registry, definition.is_class, definition.is_a = registry, is_class, is_a

return definition
