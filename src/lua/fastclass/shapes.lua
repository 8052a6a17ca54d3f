-- Learns which fields the instances of a class have, so that they are made at their final size.
--
-- Instances are sampled ever more rarely. A field counts only while every sample has had it, so an
-- unusually large instance inflates no other. What is learned affects speed and nothing else.
local cold = require("fastclass.cold")
local engine = require("fastclass.engine")

local getmetatable, next, rawget, type = getmetatable, next, rawget, type

-- Classes with fewer instances than this never pay for learning. LuaJIT learns at once: instances made
-- before that have another layout, and all the code that meets them is compiled twice.
local FIRST_SAMPLE = engine.is_traced and 0 or 8
local MAX_FIELDS = 128
-- A generated allocator has two locals for each prop, and Lua allows 200.
local MAX_PROPS = 64
-- Gaps are even, so samples do not keep step with a program that alternates between two shapes.
local FIRST_GAP, MAX_GAP = 16, 16384

---What an engine needs to make the instances of one class. Native code reads the array part.
---@class fastclass.Shape
---@field [1] table the class
---@field [2] table|false for native engines, a table with the keys that instances start with
---@field [3] integer constructions left until the next sample
---@field [4] fastclass.Record|false where instances are recorded while tracking is on
---@field [5] integer the count of ended traces at which this class ends another
---@field origin fastclass.Origin
---@field fields? table<string, true> what every sample had; replaced, never changed
---@field late? string the late field that `allocate` has room for
---@field gap? integer constructions between samples
---@field allocate? fastclass.Allocate
---@field prop_names? string[]|false the props that `allocate` was made for

---For some classes, the name of a field that their instances get after construction.
---@type table<table, string>
local late_fields = setmetatable({}, { __mode = "k" })

---@param fields table<string, true>
---@param late? string
---@return table<string, boolean> fields with the late one as false
local function with_late(fields, late)
  if not late then
    return fields
  end
  local all = { [late] = false }
  for name in next, fields do
    all[name] = true
  end
  return all
end

---@param names table
---@param object table
---@return table<string, true> fields the string keys of `names` that the object has
local function fields_among(names, object)
  local fields, count = {}, 0
  for name in next, names do
    if count < MAX_FIELDS and type(name) == "string" and rawget(object, name) ~= nil then
      fields[name], count = true, count + 1
    end
  end
  return fields
end

---@param object table
---@param fields table<string, true>
---@return boolean
local function has_all(object, fields)
  for name in next, fields do
    if rawget(object, name) == nil then
      return false
    end
  end
  return true
end

---@param props any
---@return string[]|false|nil names in the order of `next`; false if they cannot be listed
local function names_of(props)
  if props == nil then
    return nil
  elseif type(props) ~= "table" or getmetatable(props) ~= nil then
    return false
  end
  local names = {}
  for name in next, props do
    if type(name) ~= "string" or #names == MAX_PROPS then
      return false
    end
    names[#names + 1] = name
  end
  return names
end

---@param first string[]|false|nil
---@param second string[]|false|nil
---@return boolean
local function same_names(first, second)
  if not (first and second) then
    return first == second
  end
  for position = 1, #first do
    if first[position] ~= second[position] then
      return false
    end
  end
  return #first == #second
end

---@param shape fastclass.Shape
---@param object table an instance whose constructor has just returned
---@param props? any
---@return fastclass.Allocate
local function learn(shape, object, props)
  local fields = shape.fields
  if not fields then
    shape.fields = fields_among(object, object)
    return engine.allocate
  end
  if not has_all(object, fields) then
    fields = fields_among(fields, object)
  end
  local prop_names, late = names_of(props), late_fields[shape[1]]
  local is_current = shape.allocate and fields == shape.fields and late == shape.late
  if not (is_current and same_names(prop_names, shape.prop_names)) then
    shape.allocate, shape[2] = engine.specialize(with_late(fields, late), prop_names, object)
    shape.fields, shape.prop_names, shape.late = fields, prop_names, late
  end
  local gap = shape.gap or FIRST_GAP
  shape[3], shape.gap = gap, gap < MAX_GAP and gap * 4 or gap
  return shape.allocate
end

---@param class table
---@param origin fastclass.Origin
---@return fastclass.Allocate
---@return fastclass.Shape
local function start(class, origin)
  return engine.allocate, { class, false, FIRST_SAMPLE, false, 0, origin = origin }
end

return {
  start = start,
  late_fields = late_fields,
  learn = cold(learn, with_late, fields_among, has_all, names_of, same_names),
}
