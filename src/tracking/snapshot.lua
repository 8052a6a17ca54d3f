-- What a scan remembers of the heap, so that a later one can tell what grew. It refers to every object weakly.
--
-- Growth is judged object by object: a table has grown if that same table now has more entries. A table that is
-- not in the earlier snapshot is new, which is not growth.
local chains = require("tracking.search.chains")
local references = require("tracking.search.references")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }

---@class fastclass.Snapshot
---@field entries table<table, integer> how many each table has
---@field text_bytes table<table|function, integer> the length of the long strings that each object holds
---@field largest_child table<table|function, integer> the entries of the largest table that each object holds
---@field member_of table<table, table> for each large table outside the sample, the member that led to it
---@field sample fastclass.Sample
---@field long_chains table<string, fastclass.LongChain> by their pattern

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
  local functions, deep_objects, beyond, long_chains = {}, {}, {}, {}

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

  function walk.on_deep(object, levels, bytes)
    deep_objects[#deep_objects + 1], beyond[object] = object, { levels = levels, bytes = bytes }
  end

  local function finish()
    local link_of = chains.to(walk, deep_objects, options)
    for _, object in ipairs(deep_objects) do
      local link = link_of[object]
      -- A long chain is identified by its first steps, which stay the same as it grows.
      local pattern = chains.pattern(chains.path_to(link.head)) .. chains.source_of(link)
      local chain = long_chains[pattern] or setmetatable({ levels = 0, bytes = 0 }, WEAK_VALUES)
      long_chains[pattern] = chain
      chain.example = beyond[object].levels > chain.levels and object or chain.example
      chain.levels, chain.bytes = chain.levels + beyond[object].levels - 1, chain.bytes + beyond[object].bytes
    end
  end

  return {
    entries = entries_of,
    text_bytes = text_bytes_of,
    largest_child = largest_child,
    member_of = member_of,
    sample = sample,
    long_chains = long_chains,
  },
    functions,
    finish
end

return snapshot
