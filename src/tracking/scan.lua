-- `scan` counts the instances that are alive, by walking the heap, and `grown` says what grew between two scans.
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

---For each scan that was given `since`: the snapshot of that one, which is weak, and what grew.
---@type table<fastclass.Row[], { since: fastclass.Snapshot[], rows: fastclass.Row[] }>
local growth_found = excluded.add(setmetatable({}, { __mode = "k" }))

---@param instance table
---@param class table
---@param dialect fastclass.Dialect?
---@return integer bytes of the instance and its slots
local function bytes_of(instance, class, dialect)
  local bytes, slots =
    sizes.of_table(instance), dialect and dialect.slots_of and dialect.slots_of(instance, class)
  if slots then
    bytes = bytes + sizes.of_table(slots)
    for _, slot in next, slots do
      bytes = bytes + (type(slot) == "table" and sizes.of_table(slot) or 0)
    end
  end
  return bytes
end

---@param tallies table<table, table> by class
---@param pause? fun()
---@return fastclass.Row[]
local function rows_of(tallies, pause)
  local list, describe, by_name = {}, names.describer(), {}
  for class, tally in next, tallies do
    local name, source = describe(class)
    -- Proxies each have a metatable of their own. Those of one name and source share a row.
    local key = tally.is_known and class or name .. "\n" .. source
    local row = by_name[key]
    if row then
      row.is_merged = true
    else
      row = { class = class, name = name, source = source, count = 0, bytes = 0 }
      by_name[key], list[#list + 1] = row, row
    end
    row.count, row.bytes = row.count + tally.count, row.bytes + tally.bytes
    if pause then
      pause()
    end
  end
  return rows.finished(list)
end

---@param options? fastclass.SearchOptions
---@return fastclass.Row[]
function scan.scan(options)
  options = roots.checked_options(options)
  local before = options.since
    and (snapshots[options.since] or error("the option since must be the result of scan()", 2))
  local callers = roots.of_callers(options)
  return (
    collector.run_search(options, function()
      local walk, class_of, tallies = roots.new_walk(options), new_recogniser(), {}
      local after, functions, finish_snapshot = snapshot.start(walk, options)
      function walk.on_instance(object, metatable)
        local class, dialect = class_of(object, metatable)
        if class then
          local tally = tallies[class] or { count = 0, bytes = 0 }
          tallies[class], tally.count, tally.bytes =
            tally, tally.count + 1, tally.bytes + bytes_of(object, class, dialect)
          tally.is_known = dialect ~= dialects.plain or tally.count > 1 or rawget(class, "__index") == class
        end
      end
      roots.traverse(walk, options, callers, after.sample, before and before.sample.weights)
      finish_snapshot()

      local list = rows_of(tallies, options.pause)
      snapshots[list] = after
      if before then
        local since = setmetatable({ before }, { __mode = "v" })
        growth_found[list] = { since = since, rows = find_growth(walk, before, after, options, functions) }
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
  local found = growth_found[later]
  if found and found.since[1] == before and options == nil then
    return found.rows
  end
  options = roots.checked_options(options)
  local callers = roots.of_callers(options)
  return (
    collector.run_search(options, function()
      local walk = roots.new_walk(options)
      roots.traverse(walk, options, callers, { weights = {} })
      return find_growth(walk, before, after, options, {})
    end)
  )
end

return scan
