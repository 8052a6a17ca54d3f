-- The hot paths for LuaJIT: Lua, as a C metamethod would end a trace. It is the `lua` engine but for
-- what follows, and goes by that name. Nothing here depends on whether the compiler is on.
local host = require("support.host")
local lua = require("engine.lua")
local runtime = require("support.runtime")

local getmetatable, next, rawget, rawset = host.getmetatable, host.next, host.rawget, host.rawset
local type = host.type
local new, clear = runtime.table_extension("new"), runtime.table_extension("clear")
local SLOT_ROOM = require("engine.shape").SLOT_ROOM

local table_with_room = new and function(fields)
  return new(0, fields)
end or lua.table_with_room

-- A trace that finds a constant key holds only for tables with that key in the same node, so code that
-- sees many classes would need a chain of traces. Assigned apart, this is not taken for a constant.
---@type string
local slots_key
slots_key = "_"

---The same for the names of props, each under itself. Growing would outdate every trace.
local MAX_NAMES = 1024
local prop_names, name_count = table_with_room(MAX_NAMES), 0

---@type fastclass.Engine
return {
  name = "lua",
  table_with_room = table_with_room,
  new_is_a = lua.new_is_a,
  max_room = lua.max_room,

  -- A sample leaves the trace. One gap divides the other, so a loop leaves once for all its classes.
  longest_gap = function(room)
    return room <= 8 and 3 * 1431 or 1431
  end,

  -- LuaJIT may give up on a function that has a loop. That must not be the one that plain classes use.
  allocator = function(observer, extra_setter)
    local allocate = lua.allocator(observer)
    return allocate,
      function(props, shape, metatable)
        local object, slots = allocate(nil, shape, metatable), table_with_room(shape[SLOT_ROOM])
        rawset(object, "_", slots)
        if extra_setter then
          slots._ = { nil, extra_setter }
        end
        for key, setter in pairs(props) do
          slots[key] = { nil, setter }
        end
        return object
      end
  end,

  hint_for = function(_, sample)
    local slots = rawget(sample, "_")
    if type(slots) == "table" then
      for name in next, slots do
        if name_count < MAX_NAMES and type(name) == "string" and not prop_names[name] then
          prop_names[name], name_count = name, name_count + 1
        end
      end
    end
  end,

  index = function(object, key)
    local slot = rawget(object, slots_key)[prop_names[key] or key]
    if slot == nil then
      return getmetatable(object)[key]
    end
    return slot[1]
  end,

  -- A nil is not stored under an absent name, where it would take a node. Only `type` tells nil from a null pointer.
  newindex = function(object, key, value)
    local slot = rawget(object, slots_key)[prop_names[key] or key]
    if slot ~= nil then
      local old = slot[1]
      slot[1] = value
      slot[2](object, value, old)
    elseif value or value == false or type(key) ~= "string" or type(rawget(object, key)) ~= "nil" then
      rawset(object, key, value)
    end
  end,

  wipe = clear and function(full, metatable)
    if getmetatable(full) ~= metatable then
      return false
    end
    clear(full)
    return true
  end or lua.wipe,
}
