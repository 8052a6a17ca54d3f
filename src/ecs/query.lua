-- Queries: the entities that match a filter. Each system with a filter has one too.
local arguments = require("ecs.arguments")
local cascade = require("support.cascade")
local events = require("ecs.events")
local filters = require("ecs.filters")
local interruptions = require("ecs.interruptions")
local loops = require("ecs.loops")
local match_lists = require("ecs.match_lists")
local ordered_list = require("ecs.ordered_list")
local sorting = require("ecs.sorting")
local type_sets = require("ecs.type_sets")

local check, check_world = arguments.checker("query", "_less"), arguments.check_world

---@class fastclass.Query
---@field _world fastclass.World|false false once it has been removed
---@field _list fastclass.MatchList|false likewise
---@field _number integer counts up as queries are made
---@field _less (fun(a: table, b: table): any)|false
---@field _order fastclass.Order|false from the last sort
---@field _stays table<integer, integer|false>|false by index, once it has an `OnAdded`; see events.lua
local Query = { __name = "Query" }
local QUERY = { __index = Query, fastclass_has_identity = true }

local function do_nothing() end

local queries = { world_methods = {} }

---@param value any
---@return boolean
function queries.is_query(value)
  return getmetatable(value) == QUERY
end

---@param is_interrupting any
local function refuse(is_interrupting)
  if is_interrupting then
    error("a finalizer cannot make or change a query while the world is changing; use world:Defer", 0)
  end
end

---@param world fastclass.World
---@param filter table
---@return fastclass.Query
function queries.new(world, filter)
  refuse(world._changing and interruptions.is_real(world))
  world._changing = queries.new
  local list = match_lists.acquire(world, filter)
  world._last_number, world._changing = world._last_number + 1, false
  local query = {
    _world = world,
    _list = list,
    _number = world._last_number,
    _less = false,
    _order = false,
    _stays = false,
  }
  return setmetatable(query, QUERY)
end

---@param query fastclass.Query
function queries.remove(query)
  local world, list = query._world, query._list
  if not (world and list) then
    return
  end
  refuse(world._changing and interruptions.is_real(world))
  query._world, query._list, query._less, query._order = false, false, false, false
  if world._watched[query] then
    local others = {}
    for _, listener in ipairs(list.listeners) do
      if listener.query == query then
        listener.callback = false
      else
        others[#others + 1] = listener
      end
    end
    list.listeners, world._watched[query] = others, nil
    type_sets.forget_steps(world)
  end
  match_lists.release(world, list)
end

---@param query fastclass.Query one that has `_less`
---@return fastclass.Order
function queries.sort(query)
  local list = query._list --[[@as fastclass.MatchList]]
  local order =
    sorting.sort(list, query._world._entities, query._less --[[@as function]], query._order or nil)
  -- The comparison may have removed the query, or turned its sorting off.
  query._order = query._less and order
  return order
end

---@return function iterator of each entity and its components
function Query:Each()
  check(self, "Each")
  local world, list = self._world, self._list
  if not (world and list) then
    return do_nothing
  elseif not self._less then
    return loops.iterator(self, list, world._entities)
  end
  return loops.sorted_iterator(self, list, world._entities, queries.sort(self))
end

---@return fastclass.Entity? entity the one that `Each` would give first
---@return table ... its components
function Query:First()
  check(self, "First")
  local world, list = self._world, self._list
  if not (world and list) or list.rows == list.holes then
    return nil
  elseif self._less then
    return Query.Each(self)()
  end
  return loops.entity_and_components(
    world._entities,
    list.stores,
    list.keys[ordered_list.skip_holes(list, 1, list.rows)]
  )
end

---@return integer
function Query:Count()
  check(self, "Count")
  local list = self._list
  return list and list.rows - list.holes or 0
end

---@param less? fun(a: table, b: table): any compares two entities. `SortBy(nil)` turns sorting off
---@return fastclass.Query
function Query:SortBy(less)
  check(
    self,
    "SortBy",
    less ~= nil and arguments.why_not_callable(less, "function(a, b) that compares two entities")
  )
  self._less, self._order = less or false, less and self._order or false
  return self
end

---@param query fastclass.Query one that has not been removed
---@param callback function|false
---@param is_for_removal boolean
---@return fastclass.Listener
local function new_listener(query, callback, is_for_removal)
  local world, list = query._world, query._list
  ---@cast world fastclass.World
  ---@cast list fastclass.MatchList
  world._last_number, world._watched[query] = world._last_number + 1, true
  local listener = {
    callback = callback,
    query = query,
    sources = { world._entities, unpack(list.stores) },
    is_for_removal = is_for_removal,
    number = world._last_number,
  }
  list.listeners[#list.listeners + 1] = listener
  type_sets.forget_steps(world)
  return listener
end

---An `OnAdded` is called at once for what matches already.
---@param query fastclass.Query
---@param callback function
---@param is_for_removal boolean
local function add_listener(query, callback, is_for_removal)
  local world, list = query._world, query._list
  if not (world and list) then
    return
  end
  refuse(world._changing and interruptions.is_real(world))
  world._changing = add_listener
  if not (is_for_removal or query._stays) then
    query._stays = {}
    new_listener(query, false, true)
  end
  local listeners, due = { new_listener(query, callback, is_for_removal) }, nil
  for row = 1, is_for_removal and 0 or list.rows do
    due = list.keys[row] and events.list(world, listeners, list.keys[row], due) or due
  end
  world._changing = false
  if due then
    cascade.raise(events.deliver(world, due, nil))
    -- This list of callbacks may be huge, so it is not kept for reuse.
    world._spare_due = false
  end
end

---@param callback function
---@return fastclass.Query
function Query:OnAdded(callback)
  check(self, "OnAdded", arguments.why_not_callable(callback, "function(entity, components...)"))
  add_listener(self, callback, false)
  return self
end

---@param callback function
---@return fastclass.Query
function Query:OnRemoved(callback)
  check(self, "OnRemoved", arguments.why_not_callable(callback, "function(entity, components...)"))
  add_listener(self, callback, true)
  return self
end

---@param query fastclass.Query
---@return string
function QUERY.__tostring(query)
  return query._world and ("Query (entities: %d)"):format(Query.Count(query)) or "Query (removed)"
end

---@param self fastclass.World
---@param filter table
---@return fastclass.Query
function queries.world_methods.Query(self, filter)
  check_world(self, "Query", filters.why_not_a_filter(filter, true))
  return queries.new(self, filter)
end

---@param self fastclass.World
---@param query fastclass.Query
function queries.world_methods.RemoveQuery(self, query)
  local is_ours = queries.is_query(query) and (query._world == self or not query._world)
  check_world(self, "RemoveQuery", not is_ours and "pass what this world's Query returned")
  queries.remove(query)
end

return queries
