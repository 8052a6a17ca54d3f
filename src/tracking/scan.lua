-- `scan` counts the instances that are alive, by walking all objects, and `grown` says what grew between two scans.
local blocks = require("tracking.search.blocks")
local collector = require("tracking.collector")
local dialects = require("support.dialects")
local excluded = require("tracking.search.excluded")
local find_growth = require("tracking.growth")
local names = require("tracking.names")
local new_recogniser = require("tracking.search.instances")
local roots = require("tracking.search.roots")
local rows = require("tracking.rows")
local runtime = require("support.runtime")
local sizes = require("tracking.search.sizes")
local snapshot = require("tracking.snapshot")

runtime.jit_off(true, true)

local scan = {}

---The snapshot behind the rows of each scan.
---@type table<fastclass.Row[], fastclass.Snapshot>
local snapshots = excluded.add(setmetatable({}, { __mode = "k" }))

---A scan with the option `since` finds the growth during its own walk. It keeps those rows for `grown` here, as
---`growth_found[its result][the earlier snapshot]`. Both keys are weak.
---@type table<fastclass.Row[], table<fastclass.Snapshot, fastclass.Row[]>>
local growth_found = excluded.add(setmetatable({}, { __mode = "k" }))

---@param instance table
---@param class table
---@param dialect fastclass.Dialect?
---@param pause? fun()
---@return integer bytes of the instance and its slots
local function bytes_of(instance, class, dialect, pause)
  local bytes, slots =
    sizes.of_table(instance, pause), dialect and dialect.slots_of and dialect.slots_of(instance, class)
  if slots then
    bytes = bytes + sizes.of_table(slots)
    for _, slot in next, slots do
      bytes = bytes + (type(slot) == "table" and sizes.of_table(slot) or 0)
    end
  end
  return bytes
end

---What a scan has counted, by class or type. Each is a table of its own, as there may be as many classes as instances.
---@class fastclass.Tallies
---@field counts table<table, integer> only for those that are surely classes: a proxy may have a metatable to itself
---@field bytes table<table, number>
---@field types table<table, { name: string, source: string }> of userdata and FFI data

---@param walk fastclass.Walk
---@return fastclass.Tallies
local function start_counting(walk)
  local counts, bytes, types = {}, {}, {}
  local class_of, type_of, note_block = new_recogniser(), blocks.classifier(walk.pause), walk.on_block
  function walk.on_instance(object, metatable)
    local class, dialect = class_of(object, metatable)
    if not class then
      return
    elseif bytes[class] or dialect ~= dialects.plain or rawequal(rawget(class, "__index"), class) then
      counts[class] = (counts[class] or bytes[class] and 1 or 0) + 1
    end
    bytes[class] = bytes_of(object, class, dialect, walk.pause) + (bytes[class] or 0)
  end
  function walk.on_block(block, size)
    local class, name = type_of(block)
    if class then
      types[class] = types[class] or { name = name, source = type(block) }
      counts[class], bytes[class] = (counts[class] or 0) + 1, (bytes[class] or 0) + size
    end
    if note_block then
      note_block(block, size)
    end
  end
  return { counts = counts, bytes = bytes, types = types }
end

---@param walk fastclass.Walk
---@param tallies fastclass.Tallies
---@return fastclass.Row[]
local function rows_of(walk, tallies)
  local list, describe, by_name = {}, names.describer(), {}
  for class, bytes in next, tallies.bytes do
    local name, source
    if tallies.types[class] then
      name, source = tallies.types[class].name, tallies.types[class].source
    else
      name, source = describe(class)
    end
    -- Proxies of one name and source share a row.
    local key = tallies.counts[class] and class or name .. "\n" .. source
    local row = by_name[key]
    if row then
      row.is_merged = true
    else
      row = { class = class, name = name, source = source, count = 0, bytes = 0 }
      by_name[key], list[#list + 1] = row, row
    end
    row.count, row.bytes = row.count + (tallies.counts[class] or 1), row.bytes + bytes
    if walk.pause then
      walk.pause()
    end
  end
  rows.if_empty[list] =
    "The program can reach no instance, userdata or FFI data.\nLeft out: tables without a metatable."
  return rows.finished(list)
end

---@param options? fastclass.SearchOptions
---@return fastclass.Row[]
function scan.scan(options)
  options = roots.checked_options(options)
  local since, earlier = options.since or {}, {}
  for position, scanned in ipairs(snapshots[since[1]] and since or { options.since }) do
    earlier[position] = snapshots[scanned]
      or error("the option since must be the result of scan(), or a list of those", 2)
  end
  local callers = roots.of_callers(options)
  return (
    collector.run_search(options, function()
      local walk = roots.new_walk(options)
      local after, functions, finish_snapshot = snapshot.start(walk, options)
      local tallies = start_counting(walk)
      roots.traverse(walk, options, callers, after.sample, earlier[1] and earlier[1].sample.weights)
      finish_snapshot()

      local list = rows_of(walk, tallies)
      snapshots[list] = after
      growth_found[list] = setmetatable({}, { __mode = "k" })
      for _, before in ipairs(earlier) do
        growth_found[list][before] = find_growth(walk, before, after, options, functions)
      end
      return list
    end)
  )
end

---@param earlier fastclass.Row[]
---@param later fastclass.Row[]
---@param options? fastclass.SearchOptions
---@return fastclass.Row[]
function scan.grown(earlier, later, options)
  local before, after = snapshots[earlier], snapshots[later]
  if not (before and after) then
    error("expected the results of two calls of scan(), the earlier first", 2)
  end
  if growth_found[later][before] and options == nil then
    return growth_found[later][before]
  end
  options = roots.checked_options(options)
  local callers = roots.of_callers(options)
  return (
    collector.run_search(options, function()
      local walk = roots.new_walk(options)
      walk.size_of = walk.size_of or after.size_of
      roots.traverse(walk, options, callers, { weights = {} })
      return find_growth(walk, before, after, options, {})
    end)
  )
end

return scan
