-- The `lua` engine: the hot paths in plain Lua. It serves LuaJIT, where a C metamethod would end a trace,
-- the single file, and any VM that `direct` must not read.
local host = require("support.host")
local props = require("engine.lua.props")
local runtime = require("support.runtime")

local table_new, table_clear = runtime.table_extension("new"), runtime.table_extension("clear")

---@type fastclass.Engine
return {
  name = "lua",
  index = host.is_luajit and props.index or props.index_without_rawget,
  newindex = props.newindex,
  new_is_a = require("engine.lua.ancestry"),

  copy_twice = function(source)
    -- A copy of a class gets at least these keys, so start both tables at that size.
    local first = { __index = nil, _base = nil, _ctor = nil, is_a = nil, is_class = nil }
    local second = { __index = nil, _base = nil, _ctor = nil, is_a = nil, is_class = nil }
    for key, value in pairs(source) do
      first[key] = value
      second[key] = value
    end
    return first, second
  end,

  new_table = function(fields)
    return table_new and table_new(0, fields) or {}
  end,

  wipe = function(object, metatable)
    if getmetatable(object) ~= metatable then
      return false
    elseif table_clear then
      table_clear(object)
    else
      for key in next, object do
        object[key] = nil
      end
    end
    return true
  end,
}
