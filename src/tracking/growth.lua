-- Compares two snapshots, and makes a row for each place that grew. There are three kinds of growth:
--
-- - "entries": tables have more entries. Tables with alike chains, such as a list in every entity, are one row, and
--   what some of them lost is taken from what the others gained.
-- - "text": the strings that an object holds are longer.
-- - "links": a long chain is longer, as a linked list is, or a function that is wrapped again and again.
local chains = require("tracking.search.chains")
local dialects = require("support.dialects")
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

---@class fastclass.Change
---@field object any
---@field kind "entries"|"text"|"links"
---@field amount number entries, bytes of text, or links; negative for a loss
---@field bytes? integer of the links

---@class fastclass.Comparison
---@field walk fastclass.Walk
---@field before fastclass.Snapshot
---@field after fastclass.Snapshot
---@field pause fun()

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

---@param comparison fastclass.Comparison
---@return fastclass.Change[]
local function find_changes(comparison)
  local before, after, changes, has_changed, seen = comparison.before, comparison.after, {}, {}, 0
  local function add(object, kind, amount, bytes)
    local holder = comparison.walk.holder_of(object)
    if amount ~= 0 and holder and holder ~= true then
      changes[#changes + 1], has_changed[object] =
        { object = object, kind = kind, amount = amount, bytes = bytes }, true
    end
  end

  for object, entries in next, after.entries do
    local gain = entries
      - (before.entries[object] or inferred_entries(comparison, object, entries) or entries)
    if gain ~= 0 and (math.abs(gain) >= FEW_FIELDS or not dialects.class_of(object)) then
      add(object, "entries", gain)
    end
    seen = seen + 1
    if seen % 2000 == 0 then
      comparison.pause()
    end
  end
  for object, bytes in next, after.text_bytes do
    local old_bytes = before.text_bytes[object] or before.entries[object] and 0
    if old_bytes and not has_changed[object] then
      add(object, "text", bytes - old_bytes)
    end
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
---@param change fastclass.Change
---@param link fastclass.Link
---@return number weight for a change in a sampled member, how many members of its group that one stands for
local function weight_of(comparison, change, link)
  local after = comparison.after
  if change.kind ~= "entries" or after.entries[change.object] >= snapshot.LARGE then
    return 1
  end
  for _, holder in ipairs(chains.path_to(link)) do
    if holder.object and after.sample.weights[holder.object] then
      return after.sample.weights[holder.object]
    end
  end
  return 1
end

---Adds a last link to the chain, for the longest string that the object holds.
---@param link fastclass.Link
---@return fastclass.Link
local function link_to_longest_string(link)
  local longest = { object = "", holder = link, depth = link.depth + 1, head = link.head, text = "" }
  references.visit_all(link.object, function(held, relation, key)
    if type(held) == "string" and #held > #longest.object then
      longest.object, longest.relation, longest.key = held, relation, key
    end
  end)
  chains.name_step(longest)
  return longest
end

---Picks entries that are probably new: the last of a list, or those that the earlier snapshot does not know.
---@param grown table
---@param gain number
---@param known table<table, integer>
---@return any[] keys
local function sample_keys(grown, gain, known)
  local keys = {}
  for key, value in next, grown do
    keys[#keys + 1] = not (known[key] or known[value]) and key or nil
  end
  local is_list, picked = rawget(grown, 1) ~= nil, {}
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
      and not is_counted[held]
      and rawequal(walk.holder_of(held), holder)
    then
      pending[#pending + 1], is_counted[held] = held, true
    end
  end
  add(value)
  for position = 1, MAX_OBJECTS do
    holder = pending[position]
    if holder == nil then
      break
    end
    bytes = bytes + (type(holder) == "table" and sizes.of_table(holder) or sizes.FUNCTION + sizes.UPVALUE)
    references.visit_all(holder, add)
  end
  return bytes
end

---Gives a row of entries its `bytes` and its `samples`, from the table that gained the most.
---@param comparison fastclass.Comparison
---@param row fastclass.Row
---@param largest fastclass.Change
local function measure_entries(comparison, row, largest)
  local grown, bytes = largest.object, 0
  local keys = sample_keys(grown, largest.amount, comparison.before.entries)
  row.samples = {}
  for position, key in ipairs(keys) do
    local value = rawget(grown, key)
    row.samples[position] = setmetatable({ key = key, value = value }, { __mode = "v" })
    bytes = bytes + bytes_through(comparison, grown, key) + bytes_through(comparison, grown, value)
    comparison.pause()
  end
  local each = (rawget(grown, 1) ~= nil and sizes.ITEM or sizes.NODE)
    + (keys[1] ~= nil and bytes / #keys or 0)
  row.bytes = rows.whole(row.count * each)
end

---@param comparison fastclass.Comparison
---@param options fastclass.SearchOptions
---@return table[] groups each with its `amount`, and its `largest` change
local function group_changes(comparison, options)
  local changes, objects = find_changes(comparison), {}
  -- A group takes its chain from its first member, which should be the best example.
  table.sort(changes, function(first, second)
    return first.amount > second.amount
  end)
  for position, change in ipairs(changes) do
    objects[position] = change.object
  end
  comparison.pause()

  local link_of, groups, has_string = chains.to(comparison.walk, objects, options, MANY_NAMES), {}, {}
  for _, change in ipairs(changes) do
    local link = link_of[change.object]
    link = change.kind == "text" and not link.is_lost and link_to_longest_string(link) or link
    -- Several functions may share the upvalue that holds a string.
    if not (link.is_lost or has_string[link.object]) then
      local group = chains.group_of(groups, link, change.kind)
      group.largest, group.places = group.largest or change, (group.places or 0) + 1
      group.amount = (group.amount or 0) + change.amount * weight_of(comparison, change, link)
      group.bytes = (group.bytes or 0) + (change.bytes or 0)
      if change.kind == "text" then
        has_string[link.object], link.object = true, nil
      end
    end
    comparison.pause()
  end
  return groups
end

---@param comparison fastclass.Comparison
---@param group table
---@return fastclass.Row
local function row_of(comparison, group)
  local row = chains.row_of(group)
  row.kind, row.count, row.bytes = group.largest.kind, rows.whole(group.amount), group.bytes
  if row.kind == "text" then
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
  local comparison = { walk = walk, before = before, after = after, pause = options.pause or function() end }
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
  return rows.finished(still_held)
end
