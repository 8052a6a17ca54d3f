-- What keeps objects alive: `why` and `chain_to` for one, and `leaks` for all that ought to be gone.
local chains = require("tracking.search.chains")
local collector = require("tracking.collector")
local dialects = require("support.dialects")
local host = require("support.host")
local names = require("tracking.names")
local new_recogniser = require("tracking.search.instances")
local pick_examples = require("tracking.search.examples")
local references = require("tracking.search.references")
local roots = require("tracking.search.roots")
local rows = require("tracking.rows")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local leaks = {}

---Walks everything, and lists the functions on the way if `options.review` will want them.
---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@param callers fastclass.Root[]
---@return function[]
local function traverse(walk, options, callers)
  local sample, functions = { weights = {} }, {}
  walk.on_function = options.review
    and function(found)
      functions[#functions + 1] = not sample.outside and found or nil
    end
  roots.traverse(walk, options, callers, sample)
  return functions
end

---Lets `options.review` see the rows. It may pause, so they are then made anew from the chains that still hold.
---@param make_rows fun(): fastclass.Row[]
---@param options fastclass.SearchOptions
---@param functions function[]
---@return fastclass.Row[]
local function reviewed(make_rows, options, functions)
  if options.review then
    options.review(make_rows(), functions)
  end
  return make_rows()
end

---@param object any
local function expect_object(object)
  if not references.IS_OBJECT[type(object)] then
    error("expected a table, function, userdata or coroutine, got " .. type(object), 3)
  end
end

---@param object any
---@param options fastclass.SearchOptions
---@return fastclass.Walk
local function new_walk_to(object, options)
  local walk = roots.new_walk(options)
  walk.target = object
  walk.set_holder(object, nil)
  return walk
end

---@param object table|function|userdata|thread
---@param ignore? any[]
---@return string?
function leaks.why(object, ignore)
  expect_object(object)
  rows.expect_table(ignore or {}, "a list of the holders to ignore")
  local options = { ignore = ignore }
  local callers = roots.of_callers(options)
  return (
    collector.with_gc_stopped(function()
      local walk = new_walk_to(object, options)
      traverse(walk, options, callers)
      return walk.holder_of(object)
        and chains.text(chains.path_to(chains.to(walk, { object }, options)[object]))
    end)
  )
end

---@param object table|function|userdata|thread
---@param options? fastclass.SearchOptions
---@return fastclass.Row?
function leaks.chain_to(object, options)
  expect_object(object)
  options = roots.checked_options(options)
  local callers = roots.of_callers(options)
  return (
    collector.run_search(options, function()
      local walk = new_walk_to(object, options)
      for _, holder in ipairs(options.past or {}) do
        local filter = walk.filters[holder]
        walk.filters[holder] = function(held, relation, key)
          return rawequal(held, object) or filter and filter(held, relation, key)
        end
      end
      local functions = traverse(walk, options, callers)
      return reviewed(function()
        local link = walk.holder_of(object) and chains.to(walk, { object }, options)[object]
        local row = link and not link.is_lost and chains.row_of(chains.group_of({}, link, "")) or nil
        if row then
          row.count = 1
        end
        return rows.finished({ row })
      end, options, functions)[1]
    end)
  )
end

---A dead object that something alive holds, as an example of all that are held alike.
---@class fastclass.Cause
---@field object table
---@field label string
---@field count integer those objects, and the dead objects that only dead ones hold
---@field bytes integer of all that only they hold

---Walks as far as the dead objects, and only then through each. So those that are met first are the causes.
---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@param callers fastclass.Root[]
---@param label_of fun(object: table, metatable: table?): string? nil for an object that is alive
---@return fastclass.Cause[] causes
---@return function[] functions
local function find_causes(walk, options, callers, label_of)
  local found, causes, start, inner_count = { objects = {}, labels = {} }, {}, nil, 0
  local function stop_at_dead(object, metatable)
    local label = label_of(object, metatable)
    if label then
      local position = #found.objects + 1
      found.objects[position], found.labels[position] = object, label
      return true
    end
  end
  local function count_dead(object, metatable)
    if not rawequal(object, start) and label_of(object, metatable) then
      inner_count = inner_count + 1
    end
  end
  walk.on_instance = stop_at_dead
  local functions = traverse(walk, options, callers)

  while found.objects[1] do
    local cause_at = {}
    walk.on_instance = count_dead
    pick_examples(walk, options, found, function(position, example)
      start, inner_count = found.objects[position], 0
      if position == example then
        causes[#causes + 1] = { object = start, label = found.labels[position], count = 0, bytes = 0 }
        cause_at[position] = causes[#causes]
      end
      local cause, bytes_before = cause_at[example], walk.bytes
      walk.run_from(start)
      cause.count, cause.bytes = cause.count + 1 + inner_count, cause.bytes + walk.bytes - bytes_before
    end)
    -- The dead objects may have had weak tables.
    found, walk.on_instance = { objects = {}, labels = {} }, stop_at_dead
    walk.run_from_weak_entries()
  end
  return causes, functions
end

---@param walk fastclass.Walk
---@param causes fastclass.Cause[]
---@param options fastclass.SearchOptions
---@return fastclass.Row[]
local function rows_of(walk, causes, options)
  local objects = {}
  for position, cause in ipairs(causes) do
    objects[position] = cause.object
  end
  local link_of, groups, list = chains.to(walk, objects, options), {}, {}
  for _, cause in ipairs(causes) do
    if not link_of[cause.object].is_lost then
      local group = chains.group_of(groups, link_of[cause.object], cause.label)
      group.label, group.count, group.bytes =
        cause.label, (group.count or 0) + cause.count, (group.bytes or 0) + cause.bytes
    end
    walk.count_work(chains.WORK_OF_GROUPING)
  end
  for position, group in ipairs(groups) do
    local row = chains.row_of(group)
    list[position], row.name, row.count, row.bytes = row, group.label, group.count, group.bytes
  end
  return rows.finished(list)
end

---@param walk fastclass.Walk
---@param object table one that is no instance
---@param metatable table?
---@return boolean
local function is_plain_table(walk, object, metatable)
  -- LuaJIT's compiled code keeps a template for each table literal. That is not one of the program's objects.
  return not (
    metatable
    or rawequal(walk.holder_of(object), roots.TRACE)
    or rawequal(object, host.globals)
    or dialects.of(object)
  )
end

---@param options fastclass.SearchOptions
---@param asked integer
---@return string
local function nothing_found(options, asked)
  local left_out = { "userdata" }
  left_out[#left_out + 1] = not options.plain
      and "tables without a metatable (set options.plain to ask about them)"
    or nil
  left_out[#left_out + 1] = options.ignore and "what only the ignored holders hold" or nil
  if options.pause then
    left_out[#left_out + 1] = "what only the locals of running functions hold"
  elseif roots.is_main_thread_hidden() then
    left_out[#left_out + 1] =
      "the locals of the main thread, which this Lua does not show a coroutine; search from there"
  end
  local form = "No leaks: none of the %d %s that the program can reach is dead.\nLeft out: %s"
  return form:format(asked, options.plain and "tables" or "instances", table.concat(left_out, "; "))
end

---@param is_dead fun(instance: table): any
---@param options? fastclass.SearchOptions
---@return fastclass.Row[]
function leaks.leaks(is_dead, options)
  if type(is_dead) ~= "function" then
    error("expected a function that says whether an instance is dead, got " .. type(is_dead), 2)
  end
  options = roots.checked_options(options)
  local callers = roots.of_callers(options)
  return (
    collector.run_search(options, function()
      local walk, class_of, describe = roots.new_walk(options), new_recogniser(), names.describer()
      local asked, failures, first_failure = 0, 0, nil
      walk.has_plain_instances = options.plain
      local causes, functions = find_causes(walk, options, callers, function(object, metatable)
        local class = class_of(object, metatable)
        if not (class or options.plain and is_plain_table(walk, object, metatable)) then
          return nil
        end
        asked = asked + 1
        local succeeded, verdict = pcall(is_dead, object)
        if not succeeded then
          failures, first_failure =
            failures + 1, first_failure or type(verdict) == "string" and verdict or nil
        elseif verdict then
          return type(verdict) == "string" and verdict or class and describe(class) or "table"
        end
      end)

      local list = reviewed(function()
        return rows_of(walk, causes, options)
      end, options, functions)
      rows.if_empty[list] = nothing_found(options, asked)
      if failures > 0 then
        local form = "%d were taken for alive, as the test raised an error: %s"
        rows.notes[list] = form:format(failures, rows.cell(first_failure or "?"))
      end
      return list
    end)
  )
end

return leaks
