-- Makes the two functions that belong to one class: the `__call` that constructs, and `is_instance`.
--
-- Mods edit the upvalue `props` of `__call`, so it must be a Lua function with an upvalue of that name.
-- Constructors count the frames above them, so `__call` calls `_ctor` itself, and not as a tail call.
local engine = require("engine")
local fill_slots = require("engine.lua.props").fill_slots
local host = require("support.host")
local recording = require("support.recording").current

---Returns `__call` and `is_instance`.
---@alias fastclass.Bind fun(class: table, props: table?): function, (fun(value: any): boolean)

---Takes the steps of class.lua and no others. On LuaJIT, a counter or a further call on the path
---without props makes some loop too large to compile, which is then hundreds of times slower.
---@param is_a function
---@param extra_setter? function
---@return fastclass.Bind
local function plain_binder(is_a, extra_setter)
  return function(class, props)
    local function call(_, ...)
      local object = {}
      if props ~= nil then
        object._ = fill_slots({}, props, extra_setter)
      end
      recording.set_class(object, class)
      if class._ctor then
        class._ctor(object, ...)
      end
      return object
    end
    local function is_instance(value)
      return type(value) == "table" and is_a(value, class)
    end
    return call, is_instance
  end
end

---The same steps for LuaJIT, where most classes can start their instances at the final size.
---@param is_a function
---@param extra_setter? function
---@return fastclass.Bind
local function literal_binder(is_a, extra_setter)
  local bind, call_with_literal = plain_binder(is_a, extra_setter), require("class.literals")
  return function(class, props)
    local call, is_instance = bind(class, props)
    return call_with_literal(class, props, extra_setter) or call, is_instance
  end
end

---The same steps for the `direct` engine, which makes the instance in one native call, at its final size.
---@param is_a function
---@param extra_setter? function
---@return fastclass.Bind
local function presizing_binder(is_a, extra_setter)
  local shared_sizes = engine.presizing.shared_sizes
  local allocator = engine.presizing.new_allocator(extra_setter)

  local function allocate_in_lua(class, props)
    return recording.set_class({ _ = props ~= nil and fill_slots({}, props, extra_setter) or nil }, class)
  end

  return function(class, props)
    local sizes = shared_sizes
    local function call(_, ...)
      local object, finish, constructor = allocator.allocate(sizes, class, props)
      if constructor then
        constructor(object, ...)
      else
        object = object or allocate_in_lua(class, props)
        if class._ctor then
          class._ctor(object, ...)
        end
      end
      if finish then
        sizes = finish(object, sizes)
      end
      return object
    end
    local function is_instance(value)
      return type(value) == "table" and is_a(value, class)
    end
    return call, is_instance
  end
end

if engine.presizing then
  return presizing_binder
end
local can_make_literals = host.is_luajit
  and host.has("format", "string")
  and host.has("concat", "table")
  and require("vm.luajit_bytecode")
return can_make_literals and literal_binder or plain_binder
