-- Learns how large the instances of a class are, so that they are made at their final size.
--
-- Instances are sampled ever more rarely. A sample is looked at when the next is due, and so with the
-- fields that it was given after construction. The room is that of the smallest sample, so a large
-- instance inflates no other. What is learned affects speed and memory, and nothing else.
local engine = require("engine")
local host = require("support.host")
local items = require("engine.shape")
local runtime = require("support.runtime")

local next, type = host.next, host.type

local REMAINING, GAP, ROOM, SLOT_ROOM, HINT =
  items.REMAINING, items.GAP, items.ROOM, items.SLOT_ROOM, items.HINT

-- Classes with fewer instances than this never pay for learning.
local FIRST_SAMPLE = 4
local ABOVE_ANY_GAP = 1000000
local HAS_PCALL = host.has("pcall")

---@type table<fastclass.Shape, table>
local samples = host.setmetatable({}, { __mode = "kv" })
---No room is given on the word of one sample.
---@type table<fastclass.Shape, integer>
local first_rooms = host.setmetatable({}, { __mode = "k" })

---@param source table
---@param limit integer
---@return integer room for its string keys, or for `limit` of them
local function room_for(source, limit)
  local count, room = 0, 0
  for key in next, source do
    count = type(key) == "string" and count + 1 or count
    if count > room and room < limit then
      room = room == 0 and 1 or room * 2
    elseif count > limit then
      break
    end
  end
  return room
end

---@param shape fastclass.Shape
---@param sample table
---@param props any
local function learn(shape, sample, props)
  local gap = shape[GAP]
  if gap == 0 and not first_rooms[shape] then
    first_rooms[shape] = room_for(sample, engine.max_room)
    return
  end
  local room = room_for(sample, first_rooms[shape] or shape[ROOM])
  first_rooms[shape] = nil
  if room ~= shape[ROOM] then
    shape[ROOM], shape[HINT] = room, false
  end
  local slots = host.rawget(sample, "_")
  shape[SLOT_ROOM] = type(slots) == "table"
      and room_for(slots, gap == 0 and engine.max_room or shape[SLOT_ROOM])
    or 0
  shape[HINT] = engine.hint_for and engine.hint_for(shape, sample, props) or false
  local longest = engine.longest_gap(room)
  gap = gap * 4 + 3
  shape[GAP] = gap < longest and gap or longest
end

---@param shape fastclass.Shape
---@param object table an instance whose constructor has yet to run
---@param props any
local function sample(shape, object, props)
  local previous = samples[shape]
  samples[shape] = object
  if previous then
    -- A finalizer that edits the sample can make its traversal fail.
    if HAS_PCALL then
      host.pcall(learn, shape, previous, props)
    else
      learn(shape, previous, props)
    end
    shape[REMAINING] = shape[GAP] - (shape[REMAINING] < 0 and 2 or 1)
  else
    -- It was collected, so the next instance is looked at, and the gap after that is one shorter. Classes of
    -- one loop thus keep step, and LuaJIT leaves its trace once for all of them.
    shape[REMAINING] = -1
  end
end

-- Their loops would fill the trace cache. A trace that meets a sample is thrown away, and recorded again.
runtime.jit_off(room_for)
runtime.jit_off(learn)
runtime.jit_off(sample)

---@type fun(shape: fastclass.Shape, object: table)?
local track

---@type fastclass.Observer
local observer = {
  0,
  meet = function(shape, object, props)
    if shape[REMAINING] > 0 then
      shape[REMAINING] = shape[REMAINING] - 1
    else
      sample(shape, object, props)
    end
    if track then
      track(shape, object)
    end
    return object
  end,
}

local shapes = {
  observer = observer,
  ---For instances without props.
  allocate = engine.allocator(observer),
}

---@param class table
---@return fastclass.Shape
function shapes.new(class)
  return { class, FIRST_SAMPLE, 0, 0, 0, false }
end

---@param new_track? fun(shape: fastclass.Shape, object: table) shown every instance from now on
function shapes.track_with(new_track)
  track, observer[1] = new_track, new_track and ABOVE_ANY_GAP or 0
end

return shapes
