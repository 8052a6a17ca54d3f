-- Compares two snapshots, and makes a row for each place that grew. There are four kinds of growth:
--
-- - "entries": tables have more entries. Tables with alike chains, such as a list in every entity, are one row, and
--   what some of them lost is taken from what the others gained.
-- - "text": the strings that an object holds are longer.
-- - "data": the same for its userdata and FFI data.
-- - "links": a long chain is longer, as a linked list is, or a function that is wrapped again and again.
local chains = require("tracking.search.chains")
local dialects = require("support.dialects")
local parts = require("tracking.search.parts")
local pick_examples = require("tracking.search.examples")
local references = require("tracking.search.references")
local rows = require("tracking.rows")
local runtime = require("support.runtime")
local sizes = require("tracking.search.sizes")
local snapshot = require("tracking.snapshot")

runtime.jit_off(true, true)

---Instances and small tables gain a few fields as a matter of course. So a table of under LARGE entries has grown only
---if it gained FEW_FIELDS entries or MANY_BYTES bytes, and an instance only if it gained FEW_FIELDS.
local FEW_FIELDS, LARGE, MANY_BYTES = 8, 64, 16384
---Takes the place of MANY_NAMES in `chains.lua`. It is higher, since many unrelated fields of one table may change.
local MANY_NAMES = 8
---To estimate bytes, we measure SAMPLES of a table's new entries, and follow each through at most MAX_OBJECTS objects.
local SAMPLES, MAX_OBJECTS = 16, 20000

---How far below a member a table is still taken to belong to it.
local MAX_STEPS_IN_MEMBER = 24
---The kinds whose amount is in bytes.
local IS_IN_BYTES = { text = true, data = true }

---What happened to one object, as an example of all that changed alike.
---@class fastclass.Change
---@field object any
---@field kind "entries"|"text"|"data"|"links"
---@field amount number its entries, bytes or links; negative for a loss
---@field total number the same for all
---@field places integer how many objects it stands for
---@field bytes integer of the links

---@class fastclass.Comparison
---@field walk fastclass.Walk
---@field before fastclass.Snapshot
---@field after fastclass.Snapshot

---Estimates the earlier size of a table that the earlier snapshot lacks. It may have been too small to be remembered,
---or it may be a longer copy that has replaced another table.
---@param comparison fastclass.Comparison
---@param object table
---@param entries integer
---@return integer? entries at most so many; nil if the table is really new
local function inferred_entries(comparison, object, entries)
  local before, after = comparison.before, comparison.after
  local member = after.member_of[object]
  if member and before.entries[member] and not before.sample.weights[member] then
    return snapshot.LARGE
  end
  local holder = comparison.walk.holder_of(object)
  if after.largest_child[holder] == entries and before.entries[holder] == after.entries[holder] then
    return before.largest_child[holder]
  end
end

---@param walk fastclass.Walk
---@param value any
---@return number? bytes if it is a string, a userdata or FFI data
local function flat_size(walk, value)
  if type(value) == "string" then
    return sizes.STRING + #value
  end
  return (type(value) == "userdata" or type(value) == "cdata") and walk.bytes_of_block(value) or nil
end

---@param walk fastclass.Walk
---@param holder any
---@return any largest of the strings, userdata and FFI data that it holds
---@return string? relation
---@return any key
local function largest_in(walk, holder)
  local most, largest, its_relation, its_key = 0, nil, nil, nil
  references.visit_all(holder, function(held, relation, key)
    local bytes = flat_size(walk, held)
    if bytes and bytes > most then
      most, largest, its_relation, its_key = bytes, held, relation, key
    end
  end, walk.pause)
  return largest, its_relation, its_key
end

---@param comparison fastclass.Comparison
---@return { objects: any[], labels: string[], weights: number[], bytes: integer[] } changes the kind and amount of each
local function find_changes(comparison)
  local walk, before, after = comparison.walk, comparison.before, comparison.after
  local changes, count = { objects = {}, labels = {}, weights = {}, bytes = {} }, 0
  local function add(object, kind, amount, bytes)
    local holder = walk.holder_of(object)
    if amount ~= 0 and holder and holder ~= true then
      count = count + 1
      changes.objects[count], changes.labels[count], changes.weights[count] = object, kind, amount
      if bytes then
        changes.bytes[count] = bytes
      end
    end
  end
  local function entries_gained(object)
    local entries = after.entries[object] or 0
    local gain = entries
      - (before.entries[object] or inferred_entries(comparison, object, entries) or entries)
    return gain ~= 0 and (math.abs(gain) >= FEW_FIELDS or not dialects.class_of(object)) and gain or 0
  end

  for object in next, after.entries do
    add(object, "entries", entries_gained(object))
    walk.count_work()
  end
  -- Several functions may share the upvalue that holds a string.
  local is_counted = {}
  for object, bytes in next, after.text_bytes do
    local old_bytes = before.text_bytes[object] or before.entries[object] and 0
    local largest = old_bytes
      and bytes ~= old_bytes
      and entries_gained(object) == 0
      and largest_in(walk, object)
    if largest and not is_counted[largest] then
      is_counted[largest] = true
      add(object, type(largest) == "string" and "text" or "data", bytes - old_bytes)
    end
    walk.count_work()
  end
  for pattern, chain in next, after.long_chains do
    local old = before.long_chains[pattern] or { levels = 0, bytes = 0 }
    if chain.example and chain.levels > old.levels then
      add(chain.example, "links", chain.levels - old.levels, chain.bytes - old.bytes)
    end
  end
  return changes
end

---@param comparison fastclass.Comparison
---@param object table one whose entries have changed
---@return number weight if it is in a sampled member, how many members of its group that one stands for
local function weight_of(comparison, object)
  local weights, at = comparison.after.sample.weights, object
  for _ = 1, comparison.after.entries[object] < snapshot.LARGE and MAX_STEPS_IN_MEMBER or 0 do
    if weights[at] or type(at) == "string" then
      return weights[at] or 1
    end
    at = comparison.walk.holder_of(at)
  end
  return 1
end

---@param comparison fastclass.Comparison
---@param options fastclass.SearchOptions
---@return fastclass.Change[] examples the largest first
local function examples_of_changes(comparison, options)
  local changes, examples, example_at = find_changes(comparison), {}, {}
  pick_examples(comparison.walk, options, changes, function(position, example)
    local object, kind, amount =
      changes.objects[position], changes.labels[position], changes.weights[position]
    if position == example then
      example_at[position] =
        { object = object, kind = kind, amount = amount, total = 0, places = 0, bytes = 0 }
      examples[#examples + 1] = example_at[position]
    end
    local change = example_at[example]
    change.total = change.total + amount * (kind == "entries" and weight_of(comparison, object) or 1)
    change.places, change.bytes = change.places + 1, change.bytes + (changes.bytes[position] or 0)
  end)
  table.sort(examples, function(first, second)
    return first.amount > second.amount
  end)
  return examples
end

---Adds a last link to the chain, for the largest string or userdata that the object holds.
---@param walk fastclass.Walk
---@param link fastclass.Link
---@return fastclass.Link
local function link_to_largest(walk, link)
  local _, relation, key = largest_in(walk, link.object)
  local last = { holder = link, depth = link.depth + 1, head = link.head, relation = relation, key = key }
  chains.name_step(last)
  return last
end

---@param source table
---@return boolean
local function is_a_list(source)
  return type(rawget(source, 1)) ~= "nil"
end

---Picks entries that are probably new: the last of a list, or those that the earlier snapshot does not know.
---@param comparison fastclass.Comparison
---@param grown table
---@param gain number
---@return any[] keys
local function sample_keys(comparison, grown, gain)
  local keys, known, walk = {}, comparison.before.entries, comparison.walk
  local has_weak_keys = references.weakness_of(references.metatable_of(grown))
  parts.read(grown, walk.pause, function(step)
    for key, value in step, grown do
      -- A weak key is older than its entry, and an unreached one is garbage.
      local is_old = known[value] or not has_weak_keys and known[key]
      local is_garbage = has_weak_keys and not walk.holder_of(key) and references.is_collectable(key)
      keys[#keys + 1] = not (is_old or is_garbage) and key or nil
    end
  end)
  local is_list, picked = is_a_list(grown), {}
  local range = is_list and gain < #keys and gain or #keys
  local stride = range > SAMPLES and (range - range % SAMPLES) / SAMPLES or 1
  for position = #keys, #keys - range + 1, -stride do
    picked[#picked + 1] = #picked < SAMPLES and keys[position] or nil
  end
  return picked
end

---@param comparison fastclass.Comparison
---@param holder table
---@param value any a key or a value of the holder
---@return integer bytes of the value, and of all that the walk reached through it
local function bytes_through(comparison, holder, value)
  local walk, bytes, pending, is_counted = comparison.walk, 0, {}, {}
  local function add(held)
    if type(held) == "string" then
      bytes = bytes + ((rawequal(held, value) or #held >= sizes.LONG_STRING) and sizes.STRING + #held or 0)
    elseif
      references.IS_OBJECT[type(held)]
      and not (is_counted[held] or pending[MAX_OBJECTS])
      and rawequal(walk.holder_of(held), holder)
    then
      pending[#pending + 1], is_counted[held] = held, true
    end
  end
  add(value)
  for position = 1, MAX_OBJECTS do
    holder = pending[position]
    if not holder then
      break
    end
    local own_bytes = type(holder) == "table" and sizes.of_table(holder, walk.pause)
      or flat_size(walk, holder)
    bytes = bytes + (own_bytes or sizes.FUNCTION + sizes.UPVALUE)
    references.visit_all(holder, add, walk.pause)
    walk.count_work(SAMPLES)
  end
  return bytes
end

---Gives a row of entries its `bytes` and its `samples`, from the table that gained the most.
---@param comparison fastclass.Comparison
---@param row fastclass.Row
---@param largest fastclass.Change
local function measure_entries(comparison, row, largest)
  local grown, bytes = largest.object, 0
  local keys = sample_keys(comparison, grown, largest.amount)
  row.samples = {}
  for position, key in ipairs(keys) do
    local value = rawget(grown, key)
    row.samples[position] = setmetatable({ key = key, value = value }, { __mode = "v" })
    bytes = bytes + bytes_through(comparison, grown, key) + bytes_through(comparison, grown, value)
  end
  local each = (is_a_list(grown) and sizes.ITEM or sizes.NODE) + (#keys > 0 and bytes / #keys or 0)
  row.bytes = rows.whole(row.count * each)
end

---@param comparison fastclass.Comparison
---@param options fastclass.SearchOptions
---@return table[] groups each with its `amount`, and its `largest` change
local function group_changes(comparison, options)
  -- A group takes its chain from its first member, which should be the best example.
  local walk, changes, objects = comparison.walk, examples_of_changes(comparison, options), {}
  for position, change in ipairs(changes) do
    objects[position] = change.object
  end

  local link_of, groups = chains.to(walk, objects, options, MANY_NAMES), {}
  for _, change in ipairs(changes) do
    local link = link_of[change.object]
    if not link.is_lost then
      link = IS_IN_BYTES[change.kind] and link_to_largest(walk, link) or link
      local group = chains.group_of(groups, link, change.kind)
      group.largest, group.places = group.largest or change, (group.places or 0) + change.places
      group.amount, group.bytes = (group.amount or 0) + change.total, (group.bytes or 0) + change.bytes
    end
    walk.count_work(chains.WORK_OF_GROUPING)
  end
  return groups
end

---@param comparison fastclass.Comparison
---@param group table
---@return fastclass.Row
local function row_of(comparison, group)
  local row = chains.row_of(group)
  row.kind, row.count, row.bytes = group.largest.kind, rows.whole(group.amount), group.bytes
  if IS_IN_BYTES[row.kind] then
    row.count, row.bytes = group.places, group.amount
  elseif row.kind == "entries" then
    measure_entries(comparison, row, group.largest)
  end
  return row
end

---@param walk fastclass.Walk one that has reached everything
---@param before fastclass.Snapshot
---@param after fastclass.Snapshot
---@param options fastclass.SearchOptions
---@param functions function[]
---@return fastclass.Row[]
return function(walk, before, after, options, functions)
  local comparison = { walk = walk, before = before, after = after }
  local list, examples = {}, {}
  for _, group in ipairs(group_changes(comparison, options)) do
    local row = group.amount >= 1 and row_of(comparison, group)
    local is_large = (after.entries[group.largest.object] or LARGE) >= LARGE
    if row and (is_large or row.kind ~= "entries" or row.count >= FEW_FIELDS or row.bytes >= MANY_BYTES) then
      list[#list + 1], examples[#list + 1] = row, group.largest.object
    end
  end
  if options.review then
    options.review(list, functions)
  end

  local link_of, still_held = chains.to(walk, examples, options), {}
  for position, row in ipairs(list) do
    still_held[#still_held + 1] = not link_of[examples[position]].is_lost and row or nil
  end
  rows.if_empty[still_held] = "No table, string, userdata or long chain that both scans reached has grown.\nLeft out: "
    .. ("a small table or an instance that gained under %d entries and %d KB; "):format(
      FEW_FIELDS,
      MANY_BYTES / 1024
    )
    .. "the room that an emptied table keeps"
    .. (after.size_of and "." or "; memory outside Lua (give scan the option size_of).")
  return rows.finished(still_held)
end
