-- Sorts a match list's entities for `SortBy`. A game's draw order changes little between frames, so this starts from
-- the previous order: one pass takes out the entities that are out of place, and those are sorted and put back.
local ordered_list = require("ecs.ordered_list")
local runtime = require("support.runtime")

local arrival_at, floor = ordered_list.arrival_at, math.floor

---It is never changed, so open loops can keep theirs while another loop sorts anew.
---@class fastclass.Order
---@field indexes integer[]
---@field arrivals integer[] by index, which tell an entity from a later one in the same index
---@field newest integer the arrival number of the list's last row
---@field removals integer how many keys the list had lost

---@alias fastclass.IsBefore fun(first: integer, second: integer): any

local sorting = {}

---@param list fastclass.OrderedList
---@param order fastclass.Order
---@param index integer one of the order's
---@return integer? row nil if that entity has left the list since
function sorting.row_of(list, order, index)
  local row = list.row_of[index]
  if order.removals == list.closed + list.holes or row and arrival_at(list, row) == order.arrivals[index] then
    return row or nil
  end
end

---The previous order without the entities that have left, and with the new ones at its end.
---@param list fastclass.OrderedList
---@param previous? fastclass.Order
---@return fastclass.Order
local function with_current_members(list, previous)
  if
    previous
    and previous.newest == list.rows + list.closed
    and previous.removals == list.closed + list.holes
  then
    return previous
  end
  -- Making a table may run a finalizer that changes the list. So we make ours before we read the list's counts.
  local keys, indexes, arrivals, count = list.keys, {}, {}, 0
  local newest, removals = list.rows + list.closed, list.closed + list.holes
  for row = 1, list.rows do
    if keys[row] then
      arrivals[keys[row]] = arrival_at(list, row)
    end
  end
  for position = 1, previous and #previous.indexes or 0 do
    ---@cast previous fastclass.Order
    local index = previous.indexes[position]
    if arrivals[index] == previous.arrivals[index] then
      count = count + 1
      indexes[count] = index
    end
  end
  for row = 1, list.rows do
    if keys[row] and arrivals[keys[row]] > (previous and previous.newest or 0) then
      count = count + 1
      indexes[count] = keys[row]
    end
  end
  return { indexes = indexes, arrivals = arrivals, newest = newest, removals = removals }
end

---Equals keep the order in which they came to match, whether `less` is like `<` or like `<=`.
---@param entities fastclass.Entity[] by index
---@param order fastclass.Order
---@param less fun(a: table, b: table): any
---@return fastclass.IsBefore
local function comparison_for(entities, order, less)
  local arrivals, sample = order.arrivals, entities[order.indexes[1]]
  local on_equals = less(sample, sample)
  if type(on_equals) == "number" then
    error(
      "SortBy: the comparison returned a number; return true if the first entity comes first, as with a.x < b.x",
      0
    )
  elseif on_equals then
    local less_or_equal = less
    less = function(a, b)
      return not less_or_equal(b, a)
    end
  end
  return function(first, second)
    if arrivals[first] < arrivals[second] then
      return not less(entities[second], entities[first])
    end
    return less(entities[first], entities[second])
  end
end

runtime.keep_closures_collectable(comparison_for, { true }, { indexes = { 1 } }, rawequal)

---Wherever two neighbours are in the wrong order, either may be the one that moved, so both are taken out.
---@param indexes integer[]
---@param is_before fastclass.IsBefore
---@return integer[] kept in the right order
---@return integer[] misplaced
local function split(indexes, is_before)
  local kept, count, misplaced = { indexes[1] }, 1, {}
  for position = 2, #indexes do
    local index = indexes[position]
    if count == 0 or is_before(kept[count], index) then
      count = count + 1
      kept[count] = index
    else
      misplaced[#misplaced + 1] = kept[count]
      misplaced[#misplaced + 1] = index
      kept[count], count = nil, count - 1
    end
  end
  return kept, misplaced
end

---Merges two sorted lists. It searches `many` in strides, so it compares little when `few` is short.
---@param many integer[]
---@param few integer[]
---@param is_before fastclass.IsBefore
---@return integer[]
local function merge(many, few, is_before)
  local merged, done, stride = {}, 0, floor(#many / #few)
  for position = 1, #few do
    local index, low, step = few[position], done, stride > 1 and stride or 1
    while low + step <= #many and is_before(many[low + step], index) do
      low = low + step
    end
    local high = low + step <= #many and low + step - 1 or #many
    while low < high do
      local middle = floor((low + high + 1) / 2)
      if is_before(many[middle], index) then
        low = middle
      else
        high = middle - 1
      end
    end
    for taken = done + 1, low do
      merged[taken + position - 1] = many[taken]
    end
    merged[low + position], done = index, low
  end
  for taken = done + 1, #many do
    merged[taken + #few] = many[taken]
  end
  return merged
end

---A merge sort. Unlike `table.sort` it raises no error of its own if `less` contradicts itself, and LuaJIT compiles it.
---@param indexes integer[]
---@param first integer
---@param last integer
---@param is_before fastclass.IsBefore
---@return integer[]
local function sorted(indexes, first, last, is_before)
  if first == last then
    return { indexes[first] }
  end
  local middle = floor((first + last) / 2)
  return merge(
    sorted(indexes, first, middle, is_before),
    sorted(indexes, middle + 1, last, is_before),
    is_before
  )
end

---@param list fastclass.OrderedList
---@param entities fastclass.Entity[] by index
---@param less fun(a: table, b: table): any
---@param previous? fastclass.Order
---@return fastclass.Order
function sorting.sort(list, entities, less, previous)
  local order = with_current_members(list, previous)
  if not order.indexes[2] then
    return order
  end
  local is_before = comparison_for(entities, order, less)
  local kept, misplaced = split(order.indexes, is_before)
  if not misplaced[1] then
    return order
  end
  local indexes = merge(kept, sorted(misplaced, 1, #misplaced, is_before), is_before)
  return { indexes = indexes, arrivals = order.arrivals, newest = order.newest, removals = order.removals }
end

return sorting
