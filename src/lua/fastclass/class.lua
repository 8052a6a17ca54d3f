-- The class shell: `Class` and each class's `__call`. Mods reach into the upvalues `__index` and
-- `__newindex` of the first and `props` of the second, so both stay Lua functions with those names.
local allocators = require("fastclass.engine.allocators")
local engine = require("fastclass.engine")
local shapes = require("fastclass.shapes")

local next, rawequal, rawget, setmetatable, type = next, rawequal, rawget, setmetatable, type
local __index, __newindex, is_a, copy = engine.index, engine.newindex, engine.is_a, engine.copy
local first_allocate, allocate_generally = engine.allocate, allocators.general
local FIRST_SAMPLE, learn = shapes.FIRST_SAMPLE, shapes.learn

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

---@param class table
---@param props? table
---@return function
local function new_call(class, props)
  ---@type fastclass.Shape
  local shape = { class, false, FIRST_SAMPLE, false }
  local allocate = first_allocate
  -- `_ctor` is called from here, and not as a tail call: constructors count the frames above them.
  return function(_, ...)
    local object = allocate(props, shape)
    if object then
      if class._ctor then
        class._ctor(object, ...)
      end
      return object
    end

    object = allocate_generally(props, shape)
    if class._ctor then
      class._ctor(object, ...)
    end
    if shape[3] <= 0 then
      allocate = learn(shape, object, props)
    end
    return object
  end
end

---@param base table
---@return table
local function members_of(base)
  local iterate, state, first, closing = pairs(base)
  if iterate == next and first == nil and rawequal(state, base) then
    return copy(base)
  end
  local members = {}
  for key, value in iterate, state, first, closing do
    members[key] = value
  end
  return members
end

---@param base any a class to inherit from, or the constructor if there is no base
---@param constructor? function
---@param props? table
---@return table
function shell.Class(base, constructor, props)
  local class, inherited
  if type(base) == "table" then
    inherited = members_of(base)
    class = copy(inherited)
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

  registry()[setmetatable(class, { __call = new_call(class, props) })] = inherited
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

shell.registry, shell.is_class, shell.new_call = registry, is_class, new_call

return shell
