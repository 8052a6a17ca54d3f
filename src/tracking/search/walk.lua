-- The walk: visits every object that can be reached from some roots, breadth first, and notes which object led to
-- each. It runs no metamethod, and follows no weak reference. `roots.lua` says where it starts.
--
-- It calls `pause` often, and the program may run and change anything before that returns. So a chain of
-- holders is only what was true at some time, and `chains.lua` checks it.
local blocks = require("tracking.search.blocks")
local collector = require("tracking.collector")
local excluded = require("tracking.search.excluded")
local find_kept = require("tracking.search.weak_entries")
local parts = require("tracking.search.parts")
local references = require("tracking.search.references")
local runtime = require("support.runtime")
local sizes = require("tracking.search.sizes")
local upvalues = require("support.upvalues")

runtime.jit_off(true, true)

local get_metatable, get_environment = references.metatable_of, references.get_environment
local IS_OBJECT, LONG_STRING, PART_SIZE = references.IS_OBJECT, sizes.LONG_STRING, parts.SIZE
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
---@field weak_tables table[] those that have been visited; `on_table` does not see them
---@field has_plain_instances? boolean whether `on_instance` sees every table
---@field size_of? fun(block: any): any what a userdata or FFI data has outside Lua's memory
---@field on_block? fun(block: any, bytes: number) sees each userdata and all FFI data
---@field on_instance? fun(object: table, metatable: table?): boolean? sees what may be an instance; true keeps the walk out
---@field on_table? fun(object: table, entries: integer, text_bytes: integer) `text_bytes` counts its long strings
---@field on_function? fun(object: function, text_bytes: integer?) `text_bytes` is nil if no upvalue is a string
---@field on_deep? fun(object: any, levels: integer, bytes: integer) sees what lies beyond an object at depth DEEP

---The table of holders is the walk's largest cost in memory, and its last doubling would leave much of it empty. So it
---is filled to a power of two that suits the size of Lua's memory, and further objects go to a second table.
---@return integer
local function primary_capacity()
  local limit, capacity = collectgarbage("count") * 1024 / 4 / sizes.NODE, 65536
  while capacity * 2 <= limit do
    capacity = capacity * 2
  end
  return capacity
end

---@param program_pause? fun()
---@return fastclass.Walk
return function(program_pause)
  local pause = program_pause and function()
    collector.catch_up()
    program_pause()
  end
  ---@class fastclass.Walk
  local walk = {
    bytes = 0,
    postponed = {},
    filters = {},
    skipped_fields = {},
    waiting_threads = {},
    weak_tables = {},
    pause = pause,
  }
  local postponed, filters = walk.postponed, walk.filters

  -- Each object that has been reached has its holder here: an object, the name of a root, or true if it is ignored.
  local primary, overflow = {}, {}
  local holders, capacity_left = primary, primary_capacity()
  -- The objects of the next level, and the list that will take those of the one after.
  local queue, queued, spare_queue = {}, 0, {}
  -- For each weak key or value that has not been visited yet, a list `{ table, strong part, rest }` of its entries.
  local waiting_for = {}
  local counted_strings, work = {}, 0

  ---Pauses once enough has been done. The later stages of a search call this for each object too.
  ---@param entries? integer how many entries could be read in the time that was spent; 1 unless given
  function walk.count_work(entries)
    work = work + (entries or 1)
    if work > ENTRIES_BETWEEN_PAUSES then
      work = 0
      if pause then
        pause()
      end
    end
  end

  ---@param block any a userdata, or FFI data
  ---@return number? bytes nil if it is only an address or a type
  function walk.bytes_of_block(block)
    local bytes = blocks.bytes_of(block)
    if bytes and walk.size_of then
      local succeeded, outside = pcall(walk.size_of, block)
      bytes = bytes
        + (
          succeeded
            and type(outside) == "number"
            and outside > 0
            and outside < 2 ^ 53
            and math.floor(outside)
          or 0
        )
    end
    return bytes
  end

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

  ---An entry goes with its weak part, so its strong part is reached only once that is.
  ---@param strong_part any
  ---@param weak_part any
  ---@param weak table
  local function reach_with(strong_part, weak_part, weak)
    if walk.holder_of(weak_part) or not references.is_collectable(weak_part) then
      reach(strong_part, weak)
    elseif not walk.holder_of(strong_part) then
      waiting_for[weak_part] = { weak, strong_part, waiting_for[weak_part] }
    end
  end

  ---@param weak_part any
  local function release_entries(weak_part)
    local link = waiting_for[weak_part]
    waiting_for[weak_part] = nil
    while link do
      reach(link[2], link[1])
      link = link[3]
    end
  end

  ---@param object table
  ---@param metatable table?
  ---@param step function `next`, or that of one part
  ---@param most? integer
  ---@return integer? items nil if there are over `most` entries
  ---@return integer fields
  ---@return integer text_bytes
  local function scan_entries(object, metatable, step, most)
    local weak_keys, weak_values = references.weakness_of(metatable)
    local items, fields, text_bytes, skipped = 0, 0, 0, walk.skipped_fields[metatable]
    for key, value in step, object do
      local key_type, value_type = type(key), type(value)
      if key_type == "number" then
        items = items + 1
      else
        fields = fields + 1
        if key_type == "string" then
          text_bytes = #key < LONG_STRING and text_bytes or text_bytes + count_string(key)
        elseif not (weak_keys or weak_values) then
          reach(key, object)
        elseif not weak_keys and IS_OBJECT[key_type] then
          reach_with(key, value, object)
        end
      end
      if value_type == "string" then
        text_bytes = #value < LONG_STRING and text_bytes or text_bytes + count_string(value)
      elseif
        IS_OBJECT[value_type]
        and not (weak_values or primary[value] or overflow[value] or skipped and rawequal(key, skipped))
      then
        if weak_keys then
          reach_with(value, key, object)
        else
          enqueue(value, object)
        end
      end
      if most and items + fields > most then
        return nil, 0, 0
      end
    end
    return items, fields, text_bytes
  end

  ---@param object table
  ---@param metatable table?
  ---@return integer items
  ---@return integer fields
  ---@return integer text_bytes
  local function scan_in_parts(object, metatable)
    local items, fields, text_bytes
    parts.read(object, pause, function(step, is_first)
      if is_first then
        items, fields, text_bytes = 0, 0, 0
      end
      local more_items, more_fields, more_bytes = scan_entries(object, metatable, step)
      items, fields, text_bytes = items + more_items, fields + more_fields, text_bytes + more_bytes
    end)
    return items, fields, text_bytes
  end

  ---@param object table
  ---@param metatable table?
  local function scan_table(object, metatable)
    -- A finalizer that edits the table can make `next` fail.
    local succeeded, items, fields, text_bytes =
      pcall(scan_entries, object, metatable, next, pause and PART_SIZE)
    if not (succeeded and items) then
      items, fields, text_bytes = scan_in_parts(object, metatable)
    end
    walk.bytes, work = walk.bytes + table_bytes(items, fields), work + items + fields
    if metatable then
      reach(metatable, object)
      local weak_keys, weak_values = references.weakness_of(metatable)
      if weak_keys or weak_values then
        walk.weak_tables[#walk.weak_tables + 1] = object
        return
      end
    end
    if walk.on_table then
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
    end, pause)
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

  ---@param block any
  local function scan_block(block)
    if type(block) == "userdata" then
      scan_any(block)
    end
    local bytes = walk.bytes_of_block(block)
    walk.bytes, work = walk.bytes + (bytes or 0), work + 10
    if bytes and walk.on_block then
      walk.on_block(block, bytes)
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
      local may_be_instance = metatable or walk.has_plain_instances or rawget(object, "class")
      if may_be_instance and walk.on_instance and walk.on_instance(object, metatable) then
        return
      end
      scan_table(object, metatable)
    elseif kind == "function" then
      scan_function(object)
    elseif kind == "thread" then
      scan_any(object)
      walk.bytes = walk.bytes + sizes.THREAD
      if references.status_of(object) == "normal" then
        walk.waiting_threads[#walk.waiting_threads + 1] = object
      end
    else
      scan_block(object)
    end
    if waiting_for[object] then
      release_entries(object)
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
      if work > ENTRIES_BETWEEN_PAUSES then
        walk.count_work()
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

  ---Visits the entries of weak tables that keep themselves alive. Call it last.
  function walk.run_from_weak_entries()
    while next(waiting_for) do
      local is_kept, has_released_any = find_kept(walk), false
      for weak_part in next, waiting_for do
        if is_kept[weak_part] then
          release_entries(weak_part)
          has_released_any = true
        end
        walk.count_work()
      end
      if not has_released_any then
        return
      end
      walk.run()
    end
  end

  for own in next, excluded.all do
    walk.set_holder(own, true)
  end
  return walk
end
