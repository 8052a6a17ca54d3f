-- Records instances as they are made, in weak tables, and counts those.
local collector = require("tracking.collector")
local definition = require("class.definition")
local excluded = require("tracking.search.excluded")
local host = require("support.host")
local names = require("tracking.names")
local origin = require("class.origin")
local output = require("support.output")
local recording = require("support.recording")
local rows = require("tracking.rows")
local runtime = require("support.runtime")
local set_global = require("support.globals")

local DEFAULT_INTERVAL, TOP = 100, 10
---The fewest instances between two attempts to compact a class's record.
local CHECK_INTERVAL = 1024
local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }
---See `collect_instances`.
local STEADY_COLLECTIONS, MAX_COLLECTIONS = runtime.has_ephemerons and 2 or 4, 12

local records = {}

---@class fastclass.ClassRecord
---@field instances table<table, string> the live instances as weak keys, each with the label
---@field label string the class's source, or its name once a census has found that
---@field is_named? boolean
---@field countdown integer instances left until `compact` is considered
---@field sentinel { garbage?: table } holds a table weakly, so it is empty once the collector has run

---@type table<table, fastclass.ClassRecord>
local by_class = excluded.add(setmetatable({}, WEAK_KEYS))

---The same instances as class.lua's `ClassTrackingTable` has them: under the metatable of each class.
local by_metatable = excluded.add(setmetatable({}, WEAK_KEYS))

---Copies the live entries to a new weak table. Lua does not shrink a table when weak keys are cleared, and
---the empty space delays the next collection, during which the table grows again.
---@param class table
---@param record fastclass.ClassRecord
local function compact(class, record)
  local live, count = excluded.add(setmetatable({}, WEAK_KEYS)), 0
  for instance, label in next, record.instances do
    live[instance], count = label, count + 1
  end
  record.instances, record.countdown, record.sentinel.garbage = live, count + CHECK_INTERVAL, {}
  by_metatable[getmetatable(class) or class] = live
end

---@param class table
---@return fastclass.ClassRecord record new, or compacted if the collector has run since the last time
local function refresh(class)
  local record = by_class[class]
  if not record then
    local sentinel = setmetatable({}, WEAK_VALUES)
    record = {
      instances = setmetatable({}, WEAK_KEYS),
      label = names.source_of(class),
      countdown = 0,
      sentinel = sentinel,
    }
    by_class[class] = record
  end
  record.countdown = CHECK_INTERVAL
  if not record.sentinel.garbage then
    -- A finalizer that constructs can make the traversal fail. The old table then stays until the next time.
    pcall(compact, class, record)
  end
  return record
end

runtime.jit_off(compact)
runtime.jit_off(refresh)

---@type fastclass.OnInstance
local function record_instance(instance, class)
  local record = by_class[class]
  if not record or record.countdown == 0 then
    record = refresh(class)
  end
  record.countdown = record.countdown - 1
  record.instances[instance] = record.label
end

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
    for instance in next, by_class[class] and by_class[class].instances or {} do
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
  return excluded.add(list)
end

---@return table[] instances every recorded one, held weakly
---@return integer count
local function list_all()
  local instances, count = setmetatable({}, WEAK_VALUES), 0
  collector.with_gc_stopped(function()
    for _, record in next, by_class do
      for instance in next, record.instances do
        count = count + 1
        instances[count] = instance
      end
    end
  end)
  return instances, count
end

---Collects garbage, and returns the recorded instances that are left.
---
---A dead object that a finalizer refers to stays in a table of weak keys for another cycle, or for several if one
---finalizer makes the next. From Lua 5.2 on it is cleared from weak values at once, so we list the instances as weak
---values. Lua 5.1 and LuaJIT do not do that, so there we collect until the count has been steady for longer.
---@return table<table, true>
local function collect_instances()
  local instances, last_count, steady = nil, nil, 0
  for _ = 1, MAX_COLLECTIONS do
    local count
    instances, count = list_all()
    collector.collect()
    last_count, steady = count, count == last_count and steady + 1 or 1
    if steady == STEADY_COLLECTIONS then
      break
    end
  end
  local is_alive = {}
  for _, instance in next, instances do
    is_alive[instance] = true
  end
  return is_alive
end

---@return fastclass.Row[]
function records.census()
  local is_alive = collect_instances()
  return (
    collector.with_gc_stopped(function()
      -- `describe` can run a collection, and a finalizer can then add a class to `by_class`. Lua does not allow new
      -- keys in a table during a loop over it, so we loop over a copy.
      local list, describe, recorded = {}, names.describer(), {}
      for class, record in next, by_class do
        recorded[class] = record
      end
      for class, record in next, recorded do
        local count = 0
        for instance in next, record.instances do
          count = count + (is_alive[instance] and 1 or 0)
        end
        if count > 0 then
          local name, source = describe(class)
          -- Finding a name reads a file, so until now instances were labelled with their source.
          for instance in next, record.is_named and {} or record.instances do
            record.instances[instance] = name
          end
          record.label, record.is_named = name, true
          list[#list + 1] = { class = class, name = name, source = source, count = count }
        end
      end
      rows.if_empty[list] =
        "No recorded instance is alive.\nLeft out: those from before start(), and those that fastclass did not make."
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
  if definition.is_class_lua_running() then
    output.print(
      "fastclass.tracking: the global Class is not fastclass's, so start() cannot record its instances. "
        .. "Use tracking.scan(), which finds them all."
    )
  end
  set_global("ClassTrackingTable", by_metatable)
  set_global("ClassTrackingInterval", rawget(host.globals, "ClassTrackingInterval") or DEFAULT_INTERVAL)
  recording.set(record_instance)
  definition.on_frame((not options or options.report ~= false) and print_top_when_due or nil)
end

function records.stop()
  frames = 0
  recording.set(nil)
  definition.on_frame(nil)
end

return records
