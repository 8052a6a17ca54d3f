-- `index` and `newindex` for LuaJIT's compiler. They mean what those of lua.lua do, with fewer traces.
--
-- A trace that finds a constant key holds only for tables with that key in the same node, so code
-- that sees many classes needs a chain of traces. Here the keys that are found are not constants.
local allocators = require("fastclass.engine.allocators")
local table_new = require("fastclass.luajit_table").new

local getmetatable, rawget, rawset, type = getmetatable, rawget, rawset, type

local MAX_NAMES = 1024

-- Assigned apart, or the compiler would take it for a constant.
---@type string
local slots_key
slots_key = "_"

---The props of classes that are used often, each under itself. Growing would outdate every trace.
---@type table<any, string>
local loaded_names = table_new and table_new(0, MAX_NAMES) or {}
local name_count = 0

local traced = {}

---@param object table
---@param key any
---@return any
function traced.index(object, key)
  local slot = rawget(object, slots_key)[loaded_names[key] or key]
  if slot == nil then
    return getmetatable(object)[key]
  end
  return slot[1]
end

---A nil is not stored under an absent name: it would take a node, and so change the layout.
---Only `type` tells nil from a null pointer.
---@param object table
---@param key any
---@param value any
function traced.newindex(object, key, value)
  local slot = rawget(object, slots_key)[loaded_names[key] or key]
  if slot ~= nil then
    local old = slot[1]
    slot[1] = value
    slot[2](object, value, old)
  elseif value or value == false or type(key) ~= "string" or type(rawget(object, key)) ~= "nil" then
    rawset(object, key, value)
  end
end

---@type fastclass.Specialize
function traced.specialize(fields, prop_names, sample)
  for _, name in ipairs(prop_names or {}) do
    if name_count < MAX_NAMES and not loaded_names[name] then
      loaded_names[name], name_count = name, name_count + 1
    end
  end
  return allocators.specialize(fields, prop_names, sample)
end

require("fastclass.cold")(traced.specialize)

return traced
