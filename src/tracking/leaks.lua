-- What keeps objects alive: `why` and `chain_to` for one, and `leaks` for all that ought to be gone.
local chains = require("tracking.search.chains")
local collector = require("tracking.collector")
local dialects = require("support.dialects")
local names = require("tracking.names")
local new_recogniser = require("tracking.search.instances")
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
        and chains.text(chains.path_to(chains.to(walk, { object }, options)[object], true))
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

---A dead object that something alive holds.
---@class fastclass.Cause
---@field label string
---@field count integer itself, and the dead objects that only dead ones hold
---@field bytes integer of all that only it holds

---Walks as far as the dead objects, and only then through each. So those that are met first are the causes.
---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@param callers fastclass.Root[]
---@param label_of fun(object: table, metatable: table?): string? nil for an object that is alive
---@return table[] objects
---@return table<table, fastclass.Cause> causes
---@return function[] functions
local function find_causes(walk, options, callers, label_of)
  local objects, causes = {}, {}
  local function note_cause(object, metatable)
    local label = label_of(object, metatable)
    if label then
      objects[#objects + 1], causes[object] = object, { label = label, count = 1, bytes = 0 }
      return true
    end
  end
  walk.on_instance = note_cause
  local functions = traverse(walk, options, callers)

  for _, start in ipairs(objects) do
    local cause, bytes_before = causes[start], walk.bytes
    function walk.on_instance(object, metatable)
      if not rawequal(object, start) and label_of(object, metatable) then
        cause.count = cause.count + 1
      end
    end
    walk.run_from(start)
    cause.bytes = walk.bytes - bytes_before
  end
  return objects, causes, functions
end

---@param walk fastclass.Walk
---@param objects table[]
---@param causes table<table, fastclass.Cause>
---@param options fastclass.SearchOptions
---@return fastclass.Row[]
local function rows_of(walk, objects, causes, options)
  local link_of, groups, list = chains.to(walk, objects, options), {}, {}
  for _, object in ipairs(objects) do
    if not link_of[object].is_lost then
      local cause = causes[object]
      local group = chains.group_of(groups, link_of[object], cause.label)
      group.label, group.count, group.bytes =
        cause.label, (group.count or 0) + cause.count, (group.bytes or 0) + cause.bytes
    end
  end
  for position, group in ipairs(groups) do
    local row = chains.row_of(group)
    list[position], row.name, row.count, row.bytes = row, group.label, group.count, group.bytes
  end
  return rows.finished(list)
end

---@alias fastclass.Failures { count: integer, first?: string }

---@param failures fastclass.Failures
---@return string?
local function note_on(failures)
  local form = "%d were taken for alive, as the test raised an error: %s"
  return failures.count > 0 and form:format(failures.count, rows.cell(failures.first or "?")) or nil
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
      -- A test is written for the program's own classes, so it may well raise on other tables with a metatable.
      local failures, foreign_failures = { count = 0 }, { count = 0 }
      local objects, causes, functions = find_causes(walk, options, callers, function(object, metatable)
        local class, dialect = class_of(object, metatable)
        if not class then
          return nil
        end
        local succeeded, verdict = pcall(is_dead, object)
        if not succeeded then
          local kind = dialect ~= dialects.plain and failures or foreign_failures
          kind.count, kind.first = kind.count + 1, kind.first or type(verdict) == "string" and verdict or nil
        elseif verdict then
          return type(verdict) == "string" and verdict or (describe(class))
        end
      end)

      local list = reviewed(function()
        return rows_of(walk, objects, causes, options)
      end, options, functions)
      rows.notes[list] = note_on(failures)
      if not (list[1] or rows.notes[list]) then
        local is_blind = not options.pause and roots.is_main_thread_hidden()
        rows.notes[list] = note_on(foreign_failures)
          or is_blind and "this Lua does not show a coroutine the locals of the main thread; search from there"
          or nil
      end
      return list
    end)
  )
end

return leaks
