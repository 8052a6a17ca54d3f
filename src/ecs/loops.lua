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
    local slot = keys[row]
    if slot then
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
    COMPONENTS = numbered(", store%d[slot]", type_count),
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
---@param slot integer
---@param position integer
---@return table ... the entity's components, from that store on
local function components_from(stores, slot, position)
  if stores[position + 1] then
    return stores[position][slot], components_from(stores, slot, position + 1)
  end
  return stores[position][slot]
end

---@param entities fastclass.Entity[]
---@param stores fastclass.Store[]
---@param slot integer
---@return fastclass.Entity
---@return table ...
local function entity_and_components(entities, stores, slot)
  local count = #stores
  if count == 1 then
    return entities[slot], stores[1][slot]
  elseif count == 2 then
    return entities[slot], stores[1][slot], stores[2][slot]
  elseif count == 0 then
    return entities[slot]
  end
  return entities[slot], stores[1][slot], stores[2][slot], components_from(stores, slot, 3)
end

---Moves a cursor past holes and compactions.
---@param query fastclass.Query
---@param list fastclass.MatchList
---@param cursor fastclass.Cursor
---@return integer? slot nil at the end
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
    local slot = row <= cursor.last and cursor.version == list.version and keys[row]
    if slot then
      cursor.row = row
    else
      slot = advance(query, list, cursor)
    end
    if slot then
      return entity_and_components(entities, stores, slot)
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
  local slots, removals, stores, position = order.slots, order.removals, list.stores, 0
  local only_store = not stores[2] and stores[1]
  local function iterator()
    position = position + 1
    local slot = slots[position]
    if not (slot and query._world) then
      return nil
    elseif removals ~= list.closed + list.holes and not sorting.row_of(list, order, slot) then
      return iterator()
    elseif only_store then
      return entities[slot], only_store[slot]
    end
    return entity_and_components(entities, stores, slot)
  end
  return iterator
end

runtime.keep_closures_collectable(loops.iterator, {}, ordered_list.new(), {})
runtime.keep_closures_collectable(loops.sorted_iterator, {}, { stores = {} }, {}, {})

return loops
