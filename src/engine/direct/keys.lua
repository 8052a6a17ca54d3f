-- The hint of the direct engine: the table whose keys it copies into each instance, which are those
-- that every sample has had.
local host = require("support.host")
local items = require("engine.shape")
local runtime = require("support.runtime")

local next, rawget, type = host.next, host.rawget, host.type

-- The table is as large as an instance, so a class gets one only after some hundreds of those.
local HOT_GAP, LARGE_HOT_GAP = 255, 61

-- Lua 5.1 gives a key a node even when `__newindex` takes the write.
local PROPS_TAKE_NODES = not runtime.has_ephemerons

---@param keys table
---@param sample table
---@param props any
---@return boolean
local function has_all(keys, sample, props)
  for key in next, keys do
    if rawget(sample, key) == nil and not (props and rawget(props, key) ~= nil) then
      return false
    end
  end
  return true
end

---@param table_with_room fun(fields: integer): table
---@return fun(shape: fastclass.Shape, sample: table, props: any): table|false
return function(table_with_room)
  return function(shape, sample, props)
    local earlier, room = shape[items.HINT], shape[items.ROOM]
    props = type(props) == "table" and props
    if room == 0 or shape[items.GAP] < (room <= 8 and HOT_GAP or LARGE_HOT_GAP) then
      return false
    elseif earlier and has_all(earlier, sample, props) then
      return earlier
    end

    local keys = table_with_room(room)
    local function add(key)
      if room > 0 and type(key) == "string" and not keys[key] then
        keys[key], room = true, room - 1
      end
    end
    -- Every access to a prop starts with this key. The first key in leads its collision chain.
    add(props and "_")
    for key in next, sample do
      add((not earlier or earlier[key]) and key)
    end
    for key in next, PROPS_TAKE_NODES and props or {} do
      add(key)
    end
    return keys
  end
end
