-- Keeps a list's items in order in an instance that did not fit its key template.
--
-- Such an instance has spare hash nodes. Items can land in those, and `pairs` then gives them out of order. A rehash
-- mends that, but it also spoils any walk with `pairs` that began in the constructor, so it is the last resort.

---@param instance table
---@return boolean are_in_order whether `pairs` gives `instance[1]` to `instance[n]` in that order
local function are_items_in_order(instance)
  local expected = 1
  for key in next, instance do
    if type(key) == "number" and key == expected then
      expected = expected + 1
    end
  end
  return rawget(instance, expected) == nil
end

---Makes Lua rehash a table, by filling it with more items than its nodes can hold. All items then move to the array
---part, and the hash part gets just the nodes that the other keys need.
---@param instance table
---@param nodes integer
local function force_rehash(instance, nodes)
  local fillers = {}
  for key = 1, nodes + 1 do
    if rawget(instance, key) == nil then
      fillers[#fillers + 1] = key
      rawset(instance, key, true)
    end
  end
  for position = 1, #fillers do
    rawset(instance, fillers[position], nil)
  end
end

---@param bar_items_from_nodes fun(instance: table): boolean from presizing.rs
---@return fun(instance: table, nodes: integer, fields?: integer) keep_in_order takes what `measure` gives
return function(bar_items_from_nodes)
  return function(instance, nodes, fields)
    if not are_items_in_order(instance) then
      force_rehash(instance, nodes)
    elseif not bar_items_from_nodes(instance) and fields then
      -- That fails for an instance with hardly any fields. Items that it gets later would then come out of order.
      force_rehash(instance, nodes)
    end
  end
end
