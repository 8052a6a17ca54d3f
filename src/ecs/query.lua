-- Queries: the entities that match a filter, for code that is not a system.
local events = require("ecs.events")
local host = require("support.host")

local error, getmetatable, ipairs, next = host.error, host.getmetatable, host.ipairs, host.next
local table, type = host.table, host.type

---@class fastclass.Query
---@field _selection fastclass.Selection
---@field _world fastclass.World|false false once it has been removed
---@field _callbacks table<string, function[]>
---@field _less (fun(a: table, b: table): any)|false
local Query = {}
Query.__index = Query

---@param query any
---@param method string
---@param problem? string|false
local function check(query, method, problem)
  if getmetatable(query) ~= Query then
    problem = ("call it with a colon, as query:%s(...)"):format(method)
  end
  if problem then
    error(method .. ": " .. problem, 3)
  end
end

---@param roster fastclass.Roster
---@param less fun(a: table, b: table): any
---@return function iterator
local function sorted(roster, less)
  local last, owners = roster.rows()
  local entities, rows, order, done = {}, {}, {}, 0
  for row = 1, last do
    if owners[row] then
      entities[#order + 1], rows[#order + 1], order[#order + 1] = owners[row], row, #order + 1
    end
  end

  local function iterator()
    while done < #order do
      done = done + 1
      if owners[rows[order[done]]] then
        return roster.row(rows[order[done]])
      end
    end
    roster.cursors[iterator] = nil
  end
  roster.cursors[iterator] = function(moved)
    for place, row in ipairs(rows) do
      rows[place] = row > 0 and moved[row] > moved[row - 1] and moved[row] or 0
    end
  end

  -- Equals keep the order in which they came to match, also under a `less` that is true for them.
  table.sort(order, function(a, b)
    local is_less = less(entities[a], entities[b])
    if a < b then
      return is_less and true or not less(entities[b], entities[a])
    end
    return is_less and not less(entities[b], entities[a])
  end)
  entities = {}
  return iterator
end

---@return function iterator of each entity and its components
function Query:Each()
  check(self, "Each")
  local roster = self._selection.roster
  return self._less and sorted(roster, self._less) or roster.each()
end

---@return integer
function Query:Count()
  check(self, "Count")
  return self._selection.roster.size()
end

---@param less? fun(a: table, b: table): any compares two entities
---@return fastclass.Query
function Query:SortBy(less)
  check(
    self,
    "SortBy",
    less ~= nil and type(less) ~= "function" and "pass a function(a, b) that compares two entities"
  )
  self._less = less or false
  return self
end

for method, event in next, { OnAdded = "on_added", OnRemoved = "on_removed" } do
  Query[method] = function(self, callback)
    check(self, method, type(callback) ~= "function" and "pass a function(entity)")
    local world, callbacks = self._world, self._callbacks[event] or {}
    self._callbacks[event], callbacks[#callbacks + 1] =
      callbacks, function(entity)
        return self._world and callback(entity)
      end
    for _, kind in next, self._selection.listeners do
      kind.is_watched, kind.is_plain = true, false
    end
    self._selection.roster[event] = world
      and function(entity)
        events.add(world._events, callbacks, entity)
      end
    return self
  end
end

return Query
