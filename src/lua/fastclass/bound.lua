-- Makes the two functions that are bound to a class: together, so that they share an upvalue.
--
-- Mods reach into the upvalue `props` of `__call`, so it is a Lua function with that name. It calls
-- `_ctor` itself, and not as a tail call, because constructors count the frames above them.
-- So the variants below repeat that call: a shared helper would be one frame too many.
local allocators = require("fastclass.engine.allocators")
local engine = require("fastclass.engine")
local shapes = require("fastclass.shapes")

local select, type = select, type
local allocate_natively, is_a = engine.allocate, engine.is_a
local allocate_generally, learn, start = allocators.general, shapes.learn, shapes.start

---Returns `__call` and `is_instance`. `shape` is a `fastclass.Origin` until the first instance makes it
---a `fastclass.Shape`.
---@alias fastclass.Bind fun(class: table, props: table?, shape: any): function, fun(value: any): boolean

---Native engines have one allocator for all classes, which saves each an upvalue. It declines an origin.
---@type fastclass.Bind
local function for_native_engines(class, props, shape)
  local function call(_, ...)
    local object = allocate_natively(props, shape)
    if object then
      if class._ctor then
        class._ctor(object, ...)
      end
      return object
    end

    if type(shape) ~= "table" then
      _, shape = shapes.start(class, shape)
    end
    object = allocate_generally(props, shape)
    if class._ctor then
      class._ctor(object, ...)
    end
    if shape[3] <= 0 then
      shapes.learn(shape, object, props)
    end
    return object
  end
  return call, function(value)
    return type(value) == "table" and is_a(value, class)
  end
end

---The allocator until the first instance: a class that has none costs no shape.
local function decline() end

---As few instructions as can be, on the usual path.
---@type fastclass.Bind
local function for_interpreters(class, props, shape)
  ---@type fastclass.Allocate
  local allocate = decline
  local function call(_, ...)
    local object = allocate(props, shape)
    if object then
      if class._ctor then
        class._ctor(object, ...)
      end
      return object
    end

    if allocate == decline then
      allocate, shape = start(class, shape)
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
  return call, function(value)
    return type(value) == "table" and is_a(value, class)
  end
end

---LuaJIT cannot compile passing on `...` in a trace that starts below this frame, as those of cold
---classes do. So the usual numbers of arguments are written out. They are taken with `select`:
---in such a trace, 64-bit builds from before July 2022 give `a, b = ...` wrong values (LuaJIT issue 864).
---@type fastclass.Bind
local function for_luajit(class, props, shape)
  ---@type fastclass.Allocate
  local allocate = decline
  local function call(_, ...)
    if allocate == decline then
      allocate, shape = start(class, shape)
    end
    local prepared = allocate(props, shape)
    local object = prepared or allocate_generally(props, shape)
    if class._ctor then
      local count = select("#", ...)
      if count == 1 then
        class._ctor(object, (select(1, ...)))
      elseif count == 0 then
        class._ctor(object)
      elseif count > 6 then
        class._ctor(object, ...)
      else
        local a, b = (select(1, ...)), (select(2, ...))
        -- stylua: ignore
        if count == 2 then class._ctor(object, a, b)
        elseif count == 3 then class._ctor(object, a, b, (select(3, ...)))
        elseif count == 4 then class._ctor(object, a, b, (select(3, ...)), (select(4, ...)))
        elseif count == 5 then class._ctor(object, a, b, (select(3, ...)), (select(4, ...)), (select(5, ...)))
        else class._ctor(object, a, b, (select(3, ...)), (select(4, ...)), (select(5, ...)), (select(6, ...))) end
      end
    end
    if not prepared and shape[3] <= 0 then
      allocate = learn(shape, object, props)
    end
    return object
  end
  return call, function(value)
    return type(value) == "table" and is_a(value, class)
  end
end

if engine.name ~= "lua" then
  return for_native_engines
end
return rawget(_G, "jit") and for_luajit or for_interpreters
