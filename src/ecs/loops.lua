-- The two loops over a match list: a system's, which calls an action, and a query's, which is an iterator.
local compile = require("support.compile")
local host = require("support.host")
local ordered_list = require("ecs.ordered_list")
local runtime = require("support.runtime")
local sorting = require("ecs.sorting")

---The fast paths of loops.rs, which only the `direct` engine has.
---@type { visit?: function, new_iterator?: function }
local native = ...

---Calls `action(arguments..., components...)` for the rows from `first` to `last`. If the list's version changes, it
---stops and returns the row that it has just done.
---@alias fastclass.Loop fun(action: function, list: fastclass.MatchList, first: integer, last: integer, ...: any): integer?

local loops = { visit = native.visit }

---The only code that the ECS generates. Each system gets its own copy, so that LuaJIT compiles it for that one action.
---It has no upvalues, because compiled code would keep them, and so the world, alive.
local LOOP = [[
return function(action, list, first, last, ARGUMENTS)
  local keys, version STORES = list.keys, list.version SOURCES
  for row = first, last do
    local index = keys[row]
    if index then
      action(ARGUMENTS COMPONENTS)
      if list.version ~= version then return row end
    end
  end
end]]

---@param form string
---@param count integer
---@return string copies of the form, numbered at its `%d`
local function numbered(form, count)
  local copies = {}
  for number = 1, count do
    copies[number] = form:format(number)
  end
  return table.concat(copies)
end

---@param argument_count integer at least 1
---@param type_count integer
---@return fastclass.Loop
function loops.compile(argument_count, type_count)
  local source = LOOP:gsub("%u+", {
    ARGUMENTS = numbered(", argument%d", argument_count):sub(3),
    STORES = numbered(", store%d", type_count),
    SOURCES = numbered(", list.stores[%d]", type_count),
    COMPONENTS = numbered(", store%d[index]", type_count),
  })
  return host.assert(compile(source, "=fastclass.ecs.loop"))()
end

---The same loop over the components that have `Update`, which needs no action.
---@type fastclass.Loop
function loops.update_components(_, list, first, last, dt)
  local components, version = list.keys, list.version
  for row = first, last do
    local component = components[row]
    if component then
      local target = component.native_twin or component
      -- A hot reload may have taken the method away.
      local update = target.Update
      if update then
        update(target, dt)
      end
      if list.version ~= version then
        return row
      end
    end
  end
end

---@param stores fastclass.Store[]
---@param index integer
---@param position integer
---@return table ... the entity's components, from that store on
local function components_from(stores, index, position)
  if stores[position + 1] then
    return stores[position][index], components_from(stores, index, position + 1)
  end
  return stores[position][index]
end

---@param entities fastclass.Entity[]
---@param stores fastclass.Store[]
---@param index integer
---@return fastclass.Entity
---@return table ...
local function entity_and_components(entities, stores, index)
  local count = #stores
  if count == 1 then
    return entities[index], stores[1][index]
  elseif count == 2 then
    return entities[index], stores[1][index], stores[2][index]
  elseif count == 0 then
    return entities[index]
  end
  return entities[index], stores[1][index], stores[2][index], components_from(stores, index, 3)
end

loops.entity_and_components = entity_and_components

---Moves a cursor past holes and compactions.
---@param query fastclass.Query
---@param list fastclass.MatchList
---@param cursor fastclass.Cursor
---@return integer? index nil at the end
local function advance(query, list, cursor)
  if not query._world or cursor.last == 0 then
    return ordered_list.close(list, cursor)
  elseif cursor.version ~= list.version then
    ordered_list.relocate(list, cursor)
  end
  local row = ordered_list.skip_holes(list, cursor.row + 1, cursor.last)
  if row > cursor.last then
    return ordered_list.close(list, cursor)
  end
  cursor.row = row
  return list.keys[row]
end

---@param query fastclass.Query
---@param list fastclass.MatchList
---@param entities fastclass.Entity[]
---@return function iterator of each entity and its components
function loops.iterator(query, list, entities)
  local keys, stores = list.keys, list.stores
  local cursor = { row = 0, last = 0, version = 0, arrivals = list.arrivals, closed = 0 }
  ordered_list.open(list, cursor)
  local function iterator()
    local row = cursor.row + 1
    local index = row <= cursor.last and cursor.version == list.version and keys[row]
    if index then
      cursor.row = row
    else
      index = advance(query, list, cursor)
    end
    if index then
      return entity_and_components(entities, stores, index)
    end
  end
  if native.new_iterator then
    return native.new_iterator(
      iterator,
      cursor,
      list,
      keys,
      entities,
      stores,
      #stores,
      cursor.last,
      cursor.version
    )
  end
  return iterator
end

---@param query fastclass.Query
---@param list fastclass.MatchList
---@param entities fastclass.Entity[]
---@param order fastclass.Order
---@return function iterator of each entity and its components
function loops.sorted_iterator(query, list, entities, order)
  local indexes, removals, stores, position = order.indexes, order.removals, list.stores, 0
  local only_store = not stores[2] and stores[1]
  local function iterator()
    position = position + 1
    local index = indexes[position]
    if not (index and query._world) then
      return nil
    elseif removals ~= list.closed + list.holes and not sorting.row_of(list, order, index) then
      return iterator()
    elseif only_store then
      return entities[index], only_store[index]
    end
    return entity_and_components(entities, stores, index)
  end
  return iterator
end

runtime.keep_closures_collectable(loops.iterator, {}, ordered_list.new(), {})
runtime.keep_closures_collectable(loops.sorted_iterator, {}, { stores = {} }, {}, {})

return loops
