-- Records instances as they are made, in weak tables, and counts those.
local definition = require("class.definition")
local host = require("support.host")
local items = require("engine.shape")
local names = require("tracking.names")
local origin = require("class.origin")
local output = require("support.output")
local rows = require("tracking.rows")
local runtime = require("support.runtime")
local set_global = require("support.globals")
local shapes = require("class.shapes")
local walk = require("tracking.walk")

local collectgarbage, error, getmetatable = host.collectgarbage, host.error, host.getmetatable
local ipairs, next, pcall, rawget = host.ipairs, host.next, host.pcall, host.rawget
local setmetatable, tonumber, type = host.setmetatable, host.tonumber, host.type
local CLASS, GAP, RECORD, REMAINING = items.CLASS, items.GAP, items.RECORD, items.REMAINING
local DEFAULT_INTERVAL, TOP = 100, 10
local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }
---Each collection frees what the finalizers of the one before were the last to hold.
local MAX_COLLECTIONS = 8

local records = {}

---@class fastclass.ClassRecord: fastclass.Record
---@field is_named? boolean
---@field due integer how many more instances it takes before it is renewed
---@field witness table holds a table weakly, until the collector has come by

---@type table<table, fastclass.ClassRecord>
local by_class = walk.overlook(setmetatable({}, WEAK_KEYS))

---The game's form of the same: the instances of each class, under its metatable.
local by_metatable = walk.overlook(setmetatable({}, WEAK_KEYS))

---Moves the live instances to a new table. One that keeps the room of the dead ones delays the next
---collection, which lets more die in it, without end.
---@param class table
---@param record fastclass.ClassRecord
local function renew(class, record)
  local live, count = walk.overlook(setmetatable({}, WEAK_KEYS)), 0
  for instance, label in next, record[1] do
    live[instance], count = label, count + 1
  end
  record[1], record.due, record.witness[1] = live, count, {}
  by_metatable[getmetatable(class) or class] = live
end

---@param shape fastclass.Shape
---@param object table
local function track(shape, object)
  ---@type fastclass.ClassRecord
  local record = shape[RECORD]
  if not record then
    local class = shape[CLASS]
    record = by_class[class]
    if not record then
      record = { {}, names.source_of(class), due = 0, witness = setmetatable({}, WEAK_VALUES) }
      renew(class, record)
    end
    shape[RECORD], by_class[class] = record, record
  elseif shape[REMAINING] >= shape[GAP] - 2 then
    record.due = record.due - shape[GAP]
    if record.due < 0 and not record.witness[1] then
      -- Finalizers may add instances while the old table is read, so the new one is left for the next time.
      pcall(renew, shape[CLASS], record)
    end
  end
  record[1][object] = record[2]
end

runtime.jit_off(renew)

---@param wanted any a class or its name
---@return table[] instances
local function instances_of(wanted)
  local classes = { wanted }
  if type(wanted) == "string" then
    classes = names.classes_called(wanted, by_class)
    if
      not (
        classes[1]
        or names.classes_called(wanted, origin.of)[1]
        or names.classes_called(wanted, definition.registry())[1]
      )
    then
      error(("no class is called %q; census() and scan() list the names"):format(wanted), 3)
    end
  elseif type(wanted) ~= "table" then
    error("expected a class or its name, got " .. type(wanted), 3)
  end
  local list = {}
  for _, class in ipairs(classes) do
    for instance in next, by_class[class] and by_class[class][1] or {} do
      list[#list + 1] = instance
    end
  end
  return list
end

---@param class table|string
---@return integer
function records.count(class)
  return #instances_of(class)
end

---@param class table|string
---@return table[]
function records.instances(class)
  local list = instances_of(class)
  return walk.overlook(list)
end

---@return table<table, integer> counts of each class that has instances
---@return integer total
local function count_all()
  local counts, total = {}, 0
  for class, record in next, by_class do
    for _ in next, record[1] do
      counts[class], total = (counts[class] or 0) + 1, total + 1
    end
  end
  return counts, total
end

---@return fastclass.Row[]
function records.census()
  local last_total
  for _ = 1, MAX_COLLECTIONS do
    collectgarbage()
    local _, total = walk.undisturbed(count_all)
    if total == last_total then
      break
    end
    last_total = total
  end

  return (
    walk.undisturbed(function()
      local list, describe = {}, names.describer()
      for class, count in next, (count_all()) do
        local record, name, source = by_class[class], describe(class)
        -- Finding a name reads a file, so until now instances were labelled with their source.
        for instance in next, record.is_named and {} or record[1] do
          record[1][instance] = name
        end
        record[2], record.is_named = name, true
        list[#list + 1] = { class = class, name = name, source = source, count = count }
      end
      return rows.finished(list)
    end)
  )
end

local frames = 0

local function print_top_when_due()
  frames = frames + 1
  if frames < (tonumber(rawget(host.globals, "ClassTrackingInterval")) or DEFAULT_INTERVAL) then
    return
  end
  frames = 0
  local rule, list = ("-"):rep(108), records.census()
  output.print(rule)
  for rank = 1, #list < TOP and #list or TOP do
    output.print(("%d : %s - %d"):format(rank, rows.cell(list[rank].name), list[rank].count))
  end
  output.print(rule)
end

---@param options? { report?: boolean }
function records.start(options)
  if options ~= nil then
    rows.expect_table(options, "a table of options such as { report = false }")
  end
  if definition.has_rival() then
    output.print(
      "fastclass.tracking: the global Class is not fastclass's, so start() cannot record its instances. "
        .. "Use tracking.scan(), which finds them all."
    )
  end
  set_global("ClassTrackingTable", by_metatable)
  set_global("ClassTrackingInterval", rawget(host.globals, "ClassTrackingInterval") or DEFAULT_INTERVAL)
  shapes.track_with(track)
  definition.on_frame((not options or options.report ~= false) and print_top_when_due or nil)
end

function records.stop()
  frames = 0
  shapes.track_with(nil)
  definition.on_frame(nil)
end

return records
