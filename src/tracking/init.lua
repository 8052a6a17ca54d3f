-- The module that `require "fastclass.tracking"` returns.
local definition = require("class.definition")
local host = require("support.host")
local items = require("engine.shape")
local names = require("tracking.names")
local origin = require("class.origin")
local set_global = require("support.globals")
local shapes = require("class.shapes")

local collectgarbage, error, getmetatable = host.collectgarbage, host.error, host.getmetatable
local ipairs, next, rawget, setmetatable = host.ipairs, host.next, host.rawget, host.setmetatable
local table, tonumber, tostring, type = host.table, host.tonumber, host.tostring, host.type
local CLASS, RECORD = items.CLASS, items.RECORD
local DEFAULT_INTERVAL, TOP = 100, 10
local WEAK_KEYS = { __mode = "k" }

local tracking = { why = require("tracking.why") }

---@class fastclass.ClassRecord: fastclass.Record
---@field place fastclass.Place
---@field name? string

---@type table<table, fastclass.ClassRecord>
local records = setmetatable({}, WEAK_KEYS)

---The game's form of the same: the instances of each class, under its metatable.
local by_metatable = setmetatable({}, WEAK_KEYS)

---@param shape fastclass.Shape
---@param object table
local function track(shape, object)
  local record = shape[RECORD]
  if not record then
    local class = shape[CLASS]
    local place = names.place_of(origin.of[class])
    record = records[class] or { setmetatable({}, WEAK_KEYS), place.source, place = place }
    shape[RECORD], records[class], by_metatable[getmetatable(class) or class] = record, record, record[1]
  end
  record[1][object] = record[2]
end

---Finding a name reads a file, so until it is asked for, instances are labelled with their source.
---@param record fastclass.ClassRecord
---@return string
local function name_of(record)
  if not record.name then
    record.name = names.variable_at(record.place) or record.place.source
    record[2] = record.name
    for instance in next, record[1] do
      record[1][instance] = record.name
    end
  end
  return record.name
end

---@param value any
---@param needed string
local function expect_table(value, needed)
  if type(value) ~= "table" then
    error(("expected %s, got %s"):format(needed, type(value)), 3)
  end
end

---@param class table
---@return table<table, string>
local function live_set(class)
  return records[class] and records[class][1] or {}
end

---@param class table
---@return integer
function tracking.count(class)
  expect_table(class, "a class")
  local count = 0
  for _ in next, live_set(class) do
    count = count + 1
  end
  return count
end

---@param class table
---@return table[]
function tracking.instances(class)
  expect_table(class, "a class")
  local list = {}
  for instance in next, live_set(class) do
    list[#list + 1] = instance
  end
  return list
end

---@class fastclass.Row
---@field class table
---@field name string
---@field source string
---@field count integer

---@param rows fastclass.Row[]
---@return fastclass.Row[]
local function largest_first(rows)
  table.sort(rows, function(a, b)
    if a.count ~= b.count then
      return a.count > b.count
    end
    return a.name .. a.source < b.name .. b.source
  end)
  return rows
end

---@return fastclass.Row[]
function tracking.census()
  collectgarbage()
  -- Finalizers may construct, which adds records, so the loop that allocates is over a list.
  local classes, rows = {}, {}
  for class in next, records do
    classes[#classes + 1] = class
  end
  for _, class in ipairs(classes) do
    local record, count = records[class], tracking.count(class)
    if count > 0 then
      rows[#rows + 1] = { class = class, name = name_of(record), source = record.place.source, count = count }
    end
  end
  return largest_first(rows)
end

---@param before fastclass.Row[]
---@param after fastclass.Row[]
---@return fastclass.Row[]
function tracking.diff(before, after)
  expect_table(before, "the rows of an earlier census()")
  expect_table(after, "the rows of a later census()")
  local earlier, rows = {}, {}
  for _, row in ipairs(before) do
    earlier[row.class] = row.count
  end
  for _, row in ipairs(after) do
    local growth = row.count - (earlier[row.class] or 0)
    if growth > 0 then
      rows[#rows + 1] = { class = row.class, name = row.name, source = row.source, count = growth }
    end
  end
  return largest_first(rows)
end

---@param value any
---@return string
local function cell(value)
  return (tostring(value):gsub("%c", " "))
end

---@param rows fastclass.Row[]
---@return string
function tracking.report(rows)
  expect_table(rows, "the rows of census() or diff()")
  local lines, count_width, name_width = { { "count", "class", "source" } }, #"count", #"class"
  for _, row in ipairs(rows) do
    local line = { cell(row.count), cell(row.name), cell(row.source) }
    lines[#lines + 1] = line
    count_width, name_width = math.max(count_width, #line[1]), math.max(name_width, #line[2])
  end
  local texts = {}
  for position, line in ipairs(lines) do
    local count, name =
      (" "):rep(count_width - #line[1]) .. line[1], line[2] .. (" "):rep(name_width - #line[2])
    texts[position] = count .. "  " .. name .. "  " .. line[3]
  end
  return table.concat(texts, "\n")
end

local frames = 0

local function print_top_when_due()
  frames = frames + 1
  if frames < (tonumber(rawget(host.globals, "ClassTrackingInterval")) or DEFAULT_INTERVAL) then
    return
  end
  frames = 0
  local rule, rows = ("-"):rep(108), tracking.census()
  print(rule)
  for rank = 1, math.min(TOP, #rows) do
    print(("%d : %s - %d"):format(rank, cell(rows[rank].name), rows[rank].count))
  end
  print(rule)
end

function tracking.start()
  set_global("ClassTrackingTable", by_metatable)
  set_global("ClassTrackingInterval", rawget(host.globals, "ClassTrackingInterval") or DEFAULT_INTERVAL)
  shapes.track_with(track)
  definition.on_frame(print_top_when_due)
end

function tracking.stop()
  frames = 0
  shapes.track_with(nil)
  definition.on_frame(nil)
end

return tracking
