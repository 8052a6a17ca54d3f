-- The `direct` engine: joins each native fast path to the Lua function that it falls back on.
local lua = require("engine.lua")
local props = require("engine.lua.props")
local runtime = require("support.runtime")

local builtin_pairs = runtime.builtin_pairs

---@param native table<string, function> the functions of mod.rs
---@return fastclass.Engine
return function(native)
  local is_a_in_lua, copy = lua.new_is_a(), native.new_copy()

  return {
    name = "direct",
    index = native.new_index(props.index),
    newindex = native.new_newindex(props.store),
    wipe = native.new_wipe(lua.wipe),
    new_table = native.new_table,
    presizing = require("engine.direct.presizing")(native),

    new_is_a = function()
      return native.new_is_a(is_a_in_lua)
    end,

    copy_twice = function(source)
      local first = pairs == builtin_pairs and copy(source)
      local second = first and copy(first)
      if second then
        return first, second
      end
      return lua.copy_twice(source)
    end,
  }
end
