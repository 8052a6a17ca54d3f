-- Match lists: the indexes of the entities that match one filter, in the order in which they came to match.
--
-- The world holds them weakly, so the list of a query that was dropped goes with it. Until then it costs time at each
-- change. So a query that is made anew in every frame shares the previous one's list whenever that is the same.
local filters = require("ecs.filters")
local ordered_list = require("ecs.ordered_list")
local indexes = require("ecs.indexes")
local type_sets = require("ecs.type_sets")

---@class fastclass.MatchList: fastclass.OrderedList
---@field filter fastclass.Filter
---@field stores fastclass.Store[] those of the required types, whose components are passed on
---@field listeners fastclass.Listener[] the callbacks of its queries
---@field users integer how many queries have it, including any that were dropped

local match_lists = {}

---@param world fastclass.World
---@param list fastclass.MatchList
---@param is_registered true|nil
local function register(world, list, is_registered)
  local filter = list.filter
  world._lists[list] = is_registered
  for _, types in ipairs({ filter.required, filter.without, filter.any }) do
    for _, component_type in ipairs(types) do
      component_type.lists[list] = is_registered
    end
  end
  type_sets.forget_steps(world)
end

---A new query lists entities oldest first, so it may share a list only if that list is still in this order.
---@param world fastclass.World
---@param list fastclass.MatchList
---@return boolean
local function is_in_order_of_creation(world, list)
  local keys, serials, previous = list.keys, world._serials, 0
  for row = 1, list.rows do
    local serial = keys[row] and serials[keys[row]]
    if serial then
      if serial < previous then
        return false
      end
      previous = serial
    end
  end
  return true
end

---@param world fastclass.World
---@param filter fastclass.Filter
---@return fastclass.MatchList
local function new_list(world, filter)
  local list = ordered_list.new() --[[@as fastclass.MatchList]]
  list.filter, list.stores, list.listeners, list.users = filter, {}, {}, 0
  for position, component_type in ipairs(filter.required) do
    list.stores[position] = component_type.store
  end
  local candidates, only_this = indexes.oldest_first(world, list.stores[1]), { enters = { list } }
  for position = 1, #candidates do
    if filters.matches(filter, candidates[position]) then
      ordered_list.enter(only_this, candidates[position])
    end
  end
  register(world, list, true)
  return list
end

---@param world fastclass.World
---@param given table a filter as the program wrote it
---@return fastclass.MatchList
function match_lists.acquire(world, given)
  local filter = filters.new(world, given)
  local list = world._newest_lists[filter.key]
  if not (list and list.users > 0 and is_in_order_of_creation(world, list)) then
    list = new_list(world, filter)
    world._newest_lists[filter.key] = list
  end
  list.users = list.users + 1
  return list
end

---@param world fastclass.World
---@param list fastclass.MatchList
function match_lists.release(world, list)
  list.users = list.users - 1
  ordered_list.interrupt(list)
  if list.users == 0 then
    register(world, list, nil)
  end
end

return match_lists
