-- When an override replaces a list, its items are converted to the types of the default's items, so "4" among numbers
-- becomes 4. This file works out those types.
--
-- A list has exactly the number keys 1 to n, with n at least 1.
local lists = {}

---@class fastclass.ListPlace
---@field values any[] what the defaults have there
---@field kind? string the type that all of those have
---@field below table<any, fastclass.ListPlace>

local ITEMS = {}

---@param values any[]
---@return fastclass.ListPlace
function lists.place_with(values)
  local kind = #values > 0 and type(values[1]) or nil
  for position = 2, #values do
    kind = type(values[position]) == kind and kind or nil
  end
  return { values = values, kind = kind, below = {} }
end

---It is worked out once for all the items of an override.
---@param place fastclass.ListPlace one whose kind is "table"
---@param key any
---@return fastclass.ListPlace place of all the items for an item, or else of that field
function lists.place_below(place, key)
  local is_item = type(key) == "number"
  local below = place.below[is_item and ITEMS or key]
  if not below then
    local values = {}
    for _, example in ipairs(place.values) do
      for position = 1, is_item and #example or 0 do
        values[#values + 1] = example[position]
      end
      if not is_item then
        values[#values + 1] = example[key]
      end
    end
    below = lists.place_with(values)
    place.below[is_item and ITEMS or key] = below
  end
  return below
end

---@param source table
---@return integer? length of its list, which may be 0; nil if its number keys have holes
---@return boolean has_names whether it has other keys than numbers
function lists.shape_of(source)
  local count, has_names = 0, false
  for key in next, source do
    if type(key) == "number" then
      count = count + 1
    else
      has_names = true
    end
  end
  for position = 1, count do
    if type(rawget(source, position)) == "nil" then
      return nil, has_names
    end
  end
  return count, has_names
end

return lists
