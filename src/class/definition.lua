-- `Class` itself, and the registry of classes.
--
-- Mods look for the upvalues `__index` and `__newindex` of `Class`, so it must be a Lua function with those.
local engine = require("engine")
local host = require("support.host")
local new_binder = require("class.construction")
local origin = require("class.origin")
local runtime = require("support.runtime")

local __index, __newindex, copy_twice = engine.index, engine.newindex, engine.copy_twice
local is_a = engine.new_is_a()
local origins, find_origin = origin.of, origin.caller

local definition = {}

---The registry that is used until a global `ClassRegistry` is. Until then it keeps no class alive.
local own_registry = setmetatable({}, { __mode = "k" })

---On Lua 5.1 and LuaJIT, a value that leads back to its weak key keeps both alive. A class's entry does that if a
---method of the base mentions the class, so there the entries get this metatable, for as long as the registry is weak.
local weak_entry = not runtime.has_ephemerons and { __mode = "kv" } or nil

---Where `ClassRegistry` is looked up. Once installed that is `_G`, where a program may replace it.
---@type table
local registry_home = {}

---Each `Class` that `for_generation` has made.
---@type table<function, true>
local is_ours = setmetatable({}, { __mode = "k" })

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

---Makes a `Class` that behaves as one revision of class.lua does.
---@param generation fastclass.Generation
---@return function Class
---@return fastclass.Bind
function definition.for_generation(generation)
  local bind = new_binder(is_a, generation.extra_setter)
  local has_is_instance, has_own_is_a = generation.has_is_instance, generation.has_own_is_a
  local is_class_or_nil = generation.has_is_class and is_class or nil

  ---@param base any a class to inherit from, or the constructor if there is no base
  ---@param constructor? function
  ---@param props? table
  ---@return table
  local function Class(base, constructor, props)
    local class, inherited
    local base_type = type(base)
    if base_type == "table" then
      class, inherited = copy_twice(base)
      class._base, class._ctor, class.is_a = base, constructor, is_a
      if is_class_or_nil then
        class.is_class = is_class_or_nil
      end
      if weak_entry then
        setmetatable(inherited, weak_entry)
      end
    else
      if not constructor and base_type == "function" then
        constructor = base
      end
      -- Listing the keys that are set below makes the table at its final size.
      class =
        { _ctor = constructor, is_a = is_a, is_class = is_class_or_nil, is_instance = nil, __index = nil }
      inherited = {}
    end

    if props == nil then
      class.__index = class
    else
      class.__index, class.__newindex = __index, __newindex
    end

    local call, is_instance = bind(class, props)
    if has_is_instance then
      class.is_instance = is_instance
    end
    if has_own_is_a then
      class.is_a = engine.new_is_a()
    end
    setmetatable(class, { __call = call })
    if not constructor then
      origins[class] = find_origin()
    end
    local classes = registry_home.ClassRegistry or own_registry
    classes[class] = inherited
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

---@return boolean is_running whether the global `Class` is that of a class.lua which fastclass has not replaced
function definition.is_class_lua_running()
  local Class, classes = rawget(host.globals, "Class"), rawget(host.globals, "ClassRegistry")
  if type(Class) ~= "function" or is_ours[Class] then
    return false
  end
  return type(classes) == "table" and classes ~= own_registry
end

---From now on, registers classes in the global `ClassRegistry`, which like that of class.lua is a plain table.
function definition.use_global_registry()
  if registry_home ~= host.globals then
    for _, inherited in next, setmetatable(own_registry, nil) do
      if weak_entry and getmetatable(inherited) == weak_entry then
        setmetatable(inherited, nil)
      end
    end
    weak_entry = nil
  end
  registry_home = host.globals
  own_registry = registry()
end

definition.registry, definition.is_class, definition.is_a = registry, is_class, is_a

return definition
