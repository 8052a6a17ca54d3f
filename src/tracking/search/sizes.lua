-- How many bytes objects take. These are estimates, for a 64-bit host, unless the native library can measure.
local host = require("support.host")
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

---Without what it refers to.
---@type fun(source: table): integer
sizes.of_table = references.table_bytes
  or function(source)
    local last_item, fields = 0, 0
    for key in next, source do
      -- A slot of a prop may be `{ nil, setter }`.
      if key == last_item + 1 or key == last_item + 2 then
        last_item = key
      else
        fields = fields + 1
      end
    end
    return sizes.of_table_with(last_item, fields)
  end

return sizes
