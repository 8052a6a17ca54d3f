-- The walk: visits every object that can be reached from some roots, breadth first, and notes which object led to
-- each. It runs no metamethod, and follows no weak reference. `roots.lua` says where it starts.
--
-- It calls `pause` between objects, and the program may run and change anything before that returns. So a chain of
-- holders is only what was true at some time, and `chains.lua` checks it.
local excluded = require("tracking.search.excluded")
local references = require("tracking.search.references")
local runtime = require("support.runtime")
local sizes = require("tracking.search.sizes")
local upvalues = require("support.upvalues")

runtime.jit_off(true, true)

local get_metatable, get_environment = references.metatable_of, references.get_environment
local IS_OBJECT, HAS_EPHEMERONS, LONG_STRING = references.IS_OBJECT, runtime.has_ephemerons, sizes.LONG_STRING
local table_bytes = sizes.of_table_with

---How many entries are read between two calls of `pause`.
local ENTRIES_BETWEEN_PAUSES = 2000
---An object that is this many steps from its root is taken to be part of a long chain, such as a linked list.
local DEEP = 32

---@class fastclass.Walk
---@field bytes integer the size of all that has been visited
---@field target? any the walk ends once it has reached this
---@field postponed table<any, true> objects that are visited only when `run_from` is given them
---@field filters table<any, fun(held: any, relation: string, key: any): any> true for a reference that does not count
---@field skipped_fields table<table, any> for the instances of a metatable, a field that does not count
---@field waiting_threads thread[] coroutines that were met while waiting for one that they resumed
---@field on_instance? fun(object: table, metatable: table?): boolean? sees what may be an instance; true keeps the walk out
---@field on_table? fun(object: table, entries: integer, text_bytes: integer) `text_bytes` counts its long strings
---@field on_function? fun(object: function, text_bytes: integer?) `text_bytes` is nil if no upvalue is a string
---@field on_deep? fun(object: any, levels: integer, bytes: integer) sees what lies beyond an object at depth DEEP

---The table of holders is the walk's largest cost in memory, and its last doubling would leave much of it empty. So it
---is filled to a power of two that suits the heap's size, and further objects go to a second table.
---@return integer
local function primary_capacity()
  local limit, capacity = collectgarbage("count") * 1024 / 4 / sizes.NODE, 65536
  while capacity * 2 <= limit do
    capacity = capacity * 2
  end
  return capacity
end

---@param pause? fun()
---@return fastclass.Walk
return function(pause)
  ---@class fastclass.Walk
  local walk =
    { bytes = 0, postponed = {}, filters = {}, skipped_fields = {}, waiting_threads = {}, pause = pause }
  local postponed, filters = walk.postponed, walk.filters

  -- Each object that has been reached has its holder here: an object, the name of a root, or true if it is ignored.
  local primary, overflow = {}, {}
  local holders, capacity_left = primary, primary_capacity()
  -- The objects of the next level, and the list that will take those of the one after.
  local queue, queued, spare_queue = {}, 0, {}
  -- For each weak key that has not been visited yet, a list `{ table, rest }` of the tables that have a value for it.
  local waiting_for_key = {}
  local counted_strings, work = {}, 0

  ---@param object any
  ---@return any holder
  function walk.holder_of(object)
    return primary[object] or overflow[object]
  end

  ---Notes the holder without visiting the object.
  ---@param object any
  ---@param holder any
  function walk.set_holder(object, holder)
    if primary[object] then
      primary[object] = holder
    else
      overflow[object] = holder
    end
  end

  ---@param object any one that has not been reached yet
  ---@param holder any
  local function enqueue(object, holder)
    queued, capacity_left = queued + 1, capacity_left - 1
    holders[object], queue[queued] = holder, object
    if capacity_left == 0 then
      holders = overflow
    end
  end

  ---@param value any
  ---@param holder any
  local function reach(value, holder)
    if IS_OBJECT[type(value)] and not (primary[value] or overflow[value]) then
      enqueue(value, holder)
    end
  end
  walk.reach = reach

  ---@param text string a long one
  ---@return integer length
  local function count_string(text)
    if not counted_strings[text] then
      counted_strings[text], walk.bytes = true, walk.bytes + sizes.STRING + #text
    end
    return #text
  end

  ---@param object table
  ---@param metatable table?
  local function scan_table(object, metatable)
    local weak_keys, weak_values = references.weakness_of(metatable)
    local items, fields, text_bytes, skipped = 0, 0, 0, walk.skipped_fields[metatable]
    for key, value in next, object do
      local key_type, value_type = type(key), type(value)
      if key_type == "number" then
        items = items + 1
      else
        fields = fields + 1
        if key_type == "string" then
          text_bytes = #key < LONG_STRING and text_bytes or text_bytes + count_string(key)
        elseif not weak_keys then
          reach(key, object)
        end
      end
      if value_type == "string" then
        text_bytes = #value < LONG_STRING and text_bytes or text_bytes + count_string(value)
      elseif
        IS_OBJECT[value_type] and not (weak_values or primary[value] or overflow[value] or key == skipped)
      then
        if weak_keys and HAS_EPHEMERONS and IS_OBJECT[key_type] and not walk.holder_of(key) then
          waiting_for_key[key] = { object, waiting_for_key[key] }
        else
          enqueue(value, object)
        end
      end
    end
    if metatable and not primary[metatable] then
      reach(metatable, object)
    end
    walk.bytes, work = walk.bytes + table_bytes(items, fields), work + items + fields
    if walk.on_table and not (weak_keys and weak_values) then
      walk.on_table(object, items + fields, text_bytes)
    end
  end

  ---Scans any object, more slowly than the functions for tables and Lua functions.
  ---@param object any
  ---@param filter? fun(held: any, relation: string, key: any): any
  local function scan_any(object, filter)
    references.visit_all(object, function(held, relation, key)
      if not (filter and filter(held, relation, key)) then
        reach(held, object)
      end
    end)
  end

  ---@param object function
  local function scan_function(object)
    local count, text_bytes = 0, nil
    for position, _, value in upvalues.each(object) do
      count = position
      local value_type = type(value)
      if value_type == "string" then
        text_bytes = (text_bytes or 0) + (#value < LONG_STRING and 0 or count_string(value))
      elseif IS_OBJECT[value_type] and not (primary[value] or overflow[value]) then
        enqueue(value, object)
      end
    end
    if count == 0 and references.has_hidden_upvalues(object) then
      scan_any(object)
    elseif get_environment then
      reach(get_environment(object), object)
    end
    walk.bytes, work = walk.bytes + sizes.FUNCTION + count * sizes.UPVALUE, work + count
    if walk.on_function then
      walk.on_function(object, text_bytes)
    end
  end

  ---@param object any
  local function scan(object)
    local kind = type(object)
    if filters[object] then
      scan_any(object, filters[object])
    elseif kind == "table" then
      local metatable = get_metatable(object)
      -- An instance of a native cocos2d-x class may have no metatable.
      local may_be_instance = metatable or rawget(object, "class") ~= nil
      if may_be_instance and walk.on_instance and walk.on_instance(object, metatable) then
        return
      end
      -- With pauses the collector runs, and a finalizer that edits the table can make `next` fail.
      if not (pause and pcall(scan_table, object, metatable)) then
        scan_table(object, metatable)
      end
    elseif kind == "function" then
      scan_function(object)
    else
      scan_any(object)
      walk.bytes = walk.bytes + (kind == "thread" and sizes.THREAD or sizes.USERDATA)
      if kind == "thread" and references.status_of(object) == "normal" then
        walk.waiting_threads[#walk.waiting_threads + 1] = object
      end
    end
    local link = HAS_EPHEMERONS and waiting_for_key[object]
    while link do
      reach(rawget(link[1], object), link[1])
      link = link[2]
    end
  end

  ---Visits the objects that have been reached, which queues those that they hold.
  function walk.run_level()
    local level, count = queue, queued
    queue, queued, spare_queue = spare_queue, 0, level
    for position = 1, count do
      local object = level[position]
      if not postponed[object] then
        scan(object)
      end
      work = work + 1
      if pause and work > ENTRIES_BETWEEN_PAUSES then
        work = 0
        pause()
      end
    end
  end

  ---@param most_levels? integer
  ---@return integer levels
  local function run_levels(most_levels)
    local levels = 0
    while queued > 0 and levels ~= most_levels and not (walk.target and walk.holder_of(walk.target)) do
      levels = levels + 1
      walk.run_level()
    end
    return levels
  end

  ---Goes on until nothing new is reached.
  function walk.run()
    if run_levels(walk.on_deep and DEEP) < DEEP or not walk.on_deep then
      return
    end
    local deep, count = queue, queued
    queue = {}
    for position = 1, count do
      local bytes_before = walk.bytes
      queue[1], queued = deep[position], 1
      local levels = run_levels()
      walk.on_deep(deep[position], levels, walk.bytes - bytes_before)
    end
  end

  ---Visits an object that has a holder but was put off, and all that it leads to.
  ---@param object any
  function walk.run_from(object)
    postponed[object], queued = nil, queued + 1
    queue[queued] = object
    walk.run()
  end

  for own in next, excluded.all do
    walk.set_holder(own, true)
  end
  return walk
end
