-- How many bytes objects take. These are estimates, for a 64-bit host, unless the native library can measure.
local host = require("support.host")
local parts = require("tracking.search.parts")
local references = require("tracking.search.references")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---The bytes of an array's item and of a hash node. build.rs checks that the Lua which it builds for is here.
local BY_VERSION = {
  ["Lua 5.1"] = { item = 16, node = 40 },
  ["Lua 5.2"] = { item = 16, node = 40 },
  ["Lua 5.3"] = { item = 16, node = 32 },
  ["Lua 5.4"] = { item = 16, node = 24 },
  ["Lua 5.5"] = { item = 9, node = 24 },
}
local own = host.is_luajit and { item = 8, node = 24 } or BY_VERSION[host.version] or BY_VERSION["Lua 5.4"]

local sizes = {
  TABLE = 64,
  ITEM = own.item,
  NODE = own.node,
  STRING = 25,
  FUNCTION = 40,
  UPVALUE = 32,
  THREAD = 1000,
  USERDATA = 48,
  CDATA = 16,
  ---Shorter strings are mostly names that many objects share, so they are not counted.
  LONG_STRING = 128,
}

---Tables grow in powers of two.
---@param count number
---@return integer
local function capacity_for(count)
  local capacity = count > 0 and 1 or 0
  while capacity < count do
    capacity = capacity * 2
  end
  return capacity
end

local CAPACITIES = {}
for count = 0, 64 do
  CAPACITIES[count] = capacity_for(count)
end

---@param items integer how many keys are numbers
---@param fields integer how many are not
---@return integer
function sizes.of_table_with(items, fields)
  return sizes.TABLE
    + (CAPACITIES[items] or capacity_for(items)) * sizes.ITEM
    + (CAPACITIES[fields] or capacity_for(fields)) * sizes.NODE
end

---@param source table
---@param step function
---@param last_item integer
---@param fields integer
---@param most? integer
---@return integer? last_item nil if there are over `most` entries
---@return integer fields
local function count_entries(source, step, last_item, fields, most)
  for key in step, source do
    -- A slot of a prop may be `{ nil, setter }`.
    if type(key) == "number" and (key == last_item + 1 or key == last_item + 2) then
      last_item = key
    else
      fields = fields + 1
    end
    if most and last_item + fields > most then
      return nil, 0
    end
  end
  return last_item, fields
end

---Without what it refers to.
---@type fun(source: table, pause?: fun()): integer
sizes.of_table = references.table_bytes
  or function(source, pause)
    local items, fields = count_entries(source, next, 0, 0, parts.SIZE)
    if not items then
      parts.read(source, pause, function(step, is_first)
        items, fields = count_entries(source, step, not is_first and items or 0, is_first and 0 or fields)
      end)
    end
    return sizes.of_table_with(items or 0, fields)
  end

return sizes
