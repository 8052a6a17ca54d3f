-- What a scan remembers, so that a later one can tell what grew. It refers to every object weakly.
--
-- Growth is judged object by object: a table has grown if that same table now has more entries. A table that is
-- not in the earlier snapshot is new, which is not growth.
local chains = require("tracking.search.chains")
local parts = require("tracking.search.parts")
local pick_examples = require("tracking.search.examples")
local references = require("tracking.search.references")
local runtime = require("support.runtime")
local sizes = require("tracking.search.sizes")

runtime.jit_off(true, true)

local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }

---@class fastclass.Snapshot
---@field entries table<table, integer> how many each table has
---@field text_bytes table<table|function, integer> the size of the long strings and large userdata that each object holds
---@field largest_child table<table|function, integer> the entries of the largest table that each object holds
---@field member_of table<table, table> for each large table outside the sample, the member that led to it
---@field sample fastclass.Sample
---@field long_chains table<string, fastclass.LongChain> by their pattern
---@field size_of? function the scan's option

---@class fastclass.LongChain
---@field levels integer
---@field bytes integer
---@field example any an object on it

local snapshot = {
  ---Outside the sample of members, only plain tables with at least this many entries are remembered.
  LARGE = 16,
}

---Some programs grow a table by replacing it with a longer copy, which would count as new each time. So for a table
---of at least this many entries, the size is also noted under its holder, in `largest_child`.
local COPIED = 64

---A userdata of at least this many bytes counts with its holder's long strings.
local LARGE_BLOCK = 16384

---Counts only the entries that the collector would keep, and that cost memory because of this table. An entry that
---merely refers to an object which is held elsewhere goes when that does, so it is never the cause of a leak.
---@param walk fastclass.Walk one that has reached everything
---@param weak table
---@return integer entries
---@return integer text_bytes
local function measure_weak(walk, weak)
  local weak_keys, weak_values = references.weakness_of(references.metatable_of(weak))
  local entries, text_bytes = 0, 0
  local function length_of(part)
    return type(part) == "string" and #part >= sizes.LONG_STRING and #part or 0
  end
  local function is_held_for(passing, other)
    local is_own_object = rawequal(walk.holder_of(other), weak) and references.is_collectable(other)
    return walk.holder_of(passing) and (is_own_object or length_of(other) > 0)
  end
  parts.read(weak, walk.pause, function(step, is_first)
    if is_first then
      entries, text_bytes = 0, 0
    end
    for key, value in step, weak do
      local key_can_go = weak_keys and references.is_collectable(key)
      local value_can_go = weak_values and references.is_collectable(value)
      if (not key_can_go or is_held_for(key, value)) and (not value_can_go or is_held_for(value, key)) then
        entries, text_bytes = entries + 1, text_bytes + length_of(key) + length_of(value)
      end
    end
  end)
  return entries, text_bytes
end

---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@param deep { objects: any[], weights: integer[], bytes: integer[] } the weights are the levels beyond each object
---@return table<string, fastclass.LongChain>
local function long_chains_of(walk, options, deep)
  local examples, sums, sum_at = {}, {}, {}
  pick_examples(walk, options, deep, function(position, example)
    if position == example then
      sum_at[position] = { levels = 0, bytes = 0 }
      examples[#examples + 1], sums[#sums + 1] = deep.objects[position], sum_at[position]
    end
    local sum = sum_at[example]
    sum.levels, sum.bytes = sum.levels + deep.weights[position], sum.bytes + deep.bytes[position]
  end)

  local link_of, long_chains = chains.to(walk, examples, options), {}
  for position, object in ipairs(examples) do
    local link, sum = link_of[object], sums[position]
    -- A long chain is identified by its first steps, which stay the same as it grows.
    local pattern = chains.pattern(chains.path_to(link.head)) .. chains.source_of(link)
    local chain = long_chains[pattern] or setmetatable({ levels = 0, bytes = 0 }, WEAK_VALUES)
    long_chains[pattern] = chain
    chain.example = sum.levels > chain.levels and object or chain.example
    chain.levels, chain.bytes = chain.levels + sum.levels, chain.bytes + sum.bytes
  end
  return long_chains
end

---Has the walk fill a new snapshot.
---@param walk fastclass.Walk
---@param options fastclass.SearchOptions
---@return fastclass.Snapshot
---@return function[] functions those that the walk meets, if `options.review` will want them
---@return fun() finish to be called after the walk
function snapshot.start(walk, options)
  local function weak_keys()
    return setmetatable({}, WEAK_KEYS)
  end
  local entries_of, text_bytes_of, largest_child = weak_keys(), weak_keys(), weak_keys()
  local member_of, sample = setmetatable({}, { __mode = "kv" }), { weights = weak_keys() }
  local functions, deep = {}, { objects = {}, weights = {}, bytes = {} }

  function walk.on_table(object, entries, text_bytes)
    local outside = sample.outside
    if not outside or rawequal(object, outside) or text_bytes > 0 then
      entries_of[object] = entries
    elseif entries >= snapshot.LARGE and not references.metatable_of(object) then
      entries_of[object], member_of[object] = entries, outside
    end
    if text_bytes > 0 then
      text_bytes_of[object] = text_bytes
    end
    local holder = entries >= COPIED and walk.holder_of(object)
    if holder and entries > (largest_child[holder] or 0) then
      largest_child[holder] = entries
    end
  end

  function walk.on_function(object, text_bytes)
    if not sample.outside then
      text_bytes_of[object], functions[#functions + 1] = text_bytes, options.review and object
    end
  end

  function walk.on_block(block, bytes)
    local holder = walk.holder_of(block)
    if bytes >= LARGE_BLOCK and (type(holder) == "table" or type(holder) == "function") then
      text_bytes_of[holder] = (text_bytes_of[holder] or 0) + bytes
    end
  end

  function walk.on_deep(object, levels, bytes)
    if levels > 1 then
      local position = #deep.objects + 1
      deep.objects[position], deep.weights[position], deep.bytes[position] = object, levels - 1, bytes
    end
  end

  local taken = {
    entries = entries_of,
    text_bytes = text_bytes_of,
    largest_child = largest_child,
    member_of = member_of,
    sample = sample,
    long_chains = {},
    size_of = options.size_of,
  }
  local function finish()
    for _, weak in ipairs(walk.weak_tables) do
      walk.on_table(weak, measure_weak(walk, weak))
      walk.count_work()
    end
    taken.long_chains = long_chains_of(walk, options, deep)
  end
  return taken, functions, finish
end

return snapshot
