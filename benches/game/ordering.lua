-- Makes runs repeatable. The game loops over tables keyed by objects, whose order depends on
-- addresses, so some of its files get a `pairs` that sorts such keys.
local words = require("benches.game.stubs").words

local ordering = { files = {} }

for name in
  words([[scheduler brain stategraph update entityscript components/leader components/worldstate
  components/playerprox components/childspawner util/sourcemodifierlist]])
do
  ordering.files["scripts/" .. name .. ".lua"] = true
end

local function rank_of(key, value)
  if type(key) ~= "table" then
    return 0
  end
  local rank = rawget(key, "GUID") or rawget(key, "_seq")
  if rank then
    return rank
  elseif type(value) == "string" then
    return _G.hash(value)
  end
  local inst = rawget(key, "inst")
  return inst and inst.GUID or 0
end

local function iterate_in_order(source, keys)
  local position, count = 0, #keys
  return function()
    while position < count do
      position = position + 1
      local value = rawget(source, keys[position])
      if value ~= nil then
        return keys[position], value
      end
    end
  end
end

local function pairs_by_rank(source)
  local first = next(source)
  if type(first) ~= "table" or next(source, first) == nil then
    return next, source, nil
  end
  local order, key_at = {}, {}
  for key, value in next, source do
    local rank = rank_of(key, value)
    while key_at[rank] do
      rank = rank + 1 / 64
    end
    order[#order + 1], key_at[rank] = rank, key
  end
  table.sort(order)
  for position = 1, #order do
    order[position] = key_at[order[position]]
  end
  return iterate_in_order(source, order)
end

local function comes_before(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  end
  return a < b
end

local function pairs_by_key(source)
  local keys = {}
  for key in next, source do
    if type(key) ~= "string" and type(key) ~= "number" then
      return pairs_by_rank(source)
    end
    keys[#keys + 1] = key
  end
  table.sort(keys, comes_before)
  return iterate_in_order(source, keys)
end

-- LuaJIT shuffles string keys too. Sorting `everything` is slow: it is for checksums, not timings.
function ordering.install(everything)
  _G.__orderedpairs = everything and pairs_by_key or pairs_by_rank
  if everything then
    _G.pairs = pairs_by_key
  end
end

-- Gives scheduled tasks a rank. Call it once the game has booted.
function ordering.rank_tasks()
  local count, construct = 0, _G.Periodic._ctor
  _G.Periodic._ctor = function(self, ...)
    construct(self, ...)
    count = count + 1
    self._seq = count
  end
end

return ordering
