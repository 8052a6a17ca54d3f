-- Gives entities their indexes and ids, and takes them back.

local to_integer = math.tointeger or function(number)
  return number
end

---New ids count up from the highest id in use, but ignore any above this. From 2^53 on, adding 1 to a float does nothing.
local MAX_COUNTED_ID = 2 ^ 52

local BATCH = 32

local indexes = {}

---@param id any
---@return boolean
function indexes.is_countable(id)
  return type(id) == "number" and id >= 0 and id <= MAX_COUNTED_ID and id % 1 == 0
end

---Makes new ids come after `id`, so that no later entity gets the id of one that was removed.
---@param world fastclass.World
---@param id any
function indexes.reserve_id(world, id)
  if indexes.is_countable(id) and id > world._last_id then
    world._last_id = to_integer(id) --[[@as integer]]
  end
end

---Many games never look an entity up by its id, so a world keeps this table only from the first look-up on.
---@param world fastclass.World
---@return table<any, fastclass.Entity|false>
function indexes.entities_by_id(world)
  if not world._by_id then
    local by_id = {}
    for _, entity in next, world._entities do
      if entity and not entity._set.is_dying and entity.id ~= nil then
        by_id[entity.id] = entity
      end
    end
    world._by_id = by_id
  end
  return world._by_id --[[@as table]]
end

---Tables for entities are made in batches. Made one by one, they would lie between the components in memory, and
---systems would be a sixth slower. Those that wait are chained through `_index`.
---@param world fastclass.World
---@return table spare the first of a new chain
function indexes.make_spares(world)
  ---@type table|false
  local spare = false
  for _ = 1, BATCH do
    spare = { id = false, world = world, _set = world._empty_set, _index = spare }
  end
  return spare --[[@as table]]
end

---Puts an entity into the world, as yet without components and in no match list.
---@param world fastclass.World
---@param entity table
---@param id? any one that is not taken. Without it the entity gets a new one
---@return integer index
function indexes.occupy(world, entity, id)
  local serials, serial, index = world._serials, world._last_serial + 1, world._free_index
  world._free_index, world._last_serial = serials[index] or index + 1, serial
  serials[index], world._entities[index] = serial, entity
  if id == nil then
    id = world._last_id + 1
    world._last_id = id
  else
    indexes.reserve_id(world, id)
  end
  entity.id, entity._index = id, index
  if world._by_id then
    world._by_id[id] = entity
  end
  return index
end

---A table that loses one key and gains another while it is exactly full is rehashed each time. So a released id stays as
---false, until there are so many of those that the table is made anew.
---@param world fastclass.World
---@param entity fastclass.Entity
function indexes.release_id(world, entity)
  local by_id = world._by_id --[[@as table]]
  world._released_ids = world._released_ids + 1
  -- The program may have changed `entity.id`.
  if by_id[entity.id] == entity and world._released_ids <= #world._entities + BATCH then
    by_id[entity.id] = false
  else
    world._by_id, world._released_ids = false, 0
  end
end

---@param world fastclass.World
---@param index integer
function indexes.vacate(world, index)
  world._entities[index], world._serials[index], world._free_index = false, world._free_index, index
end

---@param world fastclass.World
---@return integer count of its valid entities
function indexes.count(world)
  local count = 0
  for _, entity in next, world._entities do
    count = count + (entity and not entity._set.is_dying and 1 or 0)
  end
  return count
end

---@param world fastclass.World
---@param candidates? table<integer, any> has the indexes to consider as its keys; all unless given
---@return integer[] indexes of valid entities, in the order of creation
function indexes.oldest_first(world, candidates)
  local entities, serials, index_of, found = world._entities, world._serials, {}, {}
  for index in next, candidates or entities do
    local entity = entities[index]
    if entity and not entity._set.is_dying then
      found[#found + 1], index_of[serials[index]] = serials[index], index
    end
  end
  table.sort(found)
  for position = 1, #found do
    found[position] = index_of[found[position]]
  end
  return found
end

return indexes
