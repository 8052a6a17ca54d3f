-- Makes the two functions that are bound to a class: together, so that they share an upvalue.
--
-- Mods reach into the upvalue `props` of `__call`, so it is a Lua function with that name. It calls
-- `_ctor` itself, and not as a tail call, because constructors count the frames above them.
local host = require("support.host")
local new_shape = require("class.shapes").new
local runtime = require("support.runtime")

local type = host.type
local select = host.has("select") and host.select

---Returns `__call` and `is_instance`.
---@alias fastclass.Bind fun(class: table, props: table?): function, (fun(value: any): boolean)

---@alias fastclass.Binder fun(is_a: function, allocate: fastclass.Allocate, allocate_with_props: any): fastclass.Bind

---@type fastclass.Binder
local function for_interpreters(is_a, allocate)
  return function(class, props)
    local shape
    local function call(_, ...)
      if not shape then
        shape = new_shape(class)
      end
      local object = allocate(props, shape, class)
      if class._ctor then
        class._ctor(object, ...)
      end
      return object
    end
    return call, function(value)
      return type(value) == "table" and is_a(value, class)
    end
  end
end

---LuaJIT cannot compile passing on `...` in a trace that starts below this frame, and in the end gives up
---on the function, for every class. So the usual numbers of arguments are written out, here, as a helper
---would be one frame too many. They are taken with `select`: in such a trace, 64-bit builds from before
---July 2022 give `a, b = ...` wrong values (LuaJIT issue 864).
---@type fastclass.Binder
local function for_luajit(is_a, allocate, allocate_with_props)
  return function(class, props)
    local shape
    local function call(_, ...)
      if not shape then
        shape = new_shape(class)
      end
      local object = (props == nil and allocate or allocate_with_props)(props, shape, class)
      if class._ctor then
        local count = select and select("#", ...) or 7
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
      return object
    end
    return call, function(value)
      return type(value) == "table" and is_a(value, class)
    end
  end
end

return runtime.is_luajit and for_luajit or for_interpreters
