-- Keeps removed components for reuse, for the classes that have a `pool_limit`.
--
-- Code that removes a component often goes on reading it, or removes it again. So a component waits in its pool until
-- a frame begins with no deferred call waiting, and only then is ready.
local runtime = require("support.runtime")
local wipe = require("engine").wipe

---A pool that has got no component for so many frames is given up, as its class may have been reloaded.
local MAX_IDLE_FRAMES = 1000

---@class fastclass.Pool
---@field components (table|false)[] first those that are ready, and then those that wait
---@field ready integer
---@field count integer
---@field limit any the class's `pool_limit`, when it was last read
---@field capacity number
---@field can_reuse boolean false if this class's instances cannot be renewed
---@field idle_frames integer
---@field withdrawn table<table, true>|false components that were attached again since the last frame, and may still be listed

local pools = {}

---@param limit any a class's `pool_limit`
---@return string? problem
function pools.why_not_a_limit(limit)
  if limit and type(limit) ~= "number" then
    return ("the class's pool_limit must be a number, such as 1024, and is a %s"):format(type(limit))
  end
end

---@param pool fastclass.Pool
---@param component_type fastclass.ComponentType
---@param renew fastclass.Renew
---@param constructor_key string
---@return fun(...: any): table make constructs a component, in a used table if one is ready
local function new_maker(pool, component_type, renew, constructor_key)
  local components, class, construct = pool.components, component_type.class, component_type.construct --[[@as function]]
  return function(...)
    local ready, count = pool.ready, pool.count
    local component = components[ready]
    if not component then
      return construct(...)
    end
    components[ready] = components[count]
    components[count], pool.ready, pool.count = false, ready - 1, count - 1
    -- The program may have changed the limit, or kept the component and attached it again.
    local is_free = component.entity == false and not (pool.withdrawn and pool.withdrawn[component])
    if not (is_free and class.pool_limit == pool.limit and renew(component, class, wipe)) then
      return construct(...)
    end
    local constructor = class[constructor_key]
    if constructor then
      constructor(component, ...)
    end
    return component
  end
end

runtime.keep_closures_collectable(new_maker, {}, {})

---Makes the type's pool, or adjusts it to a new limit.
---@param world fastclass.World
---@param component_type fastclass.ComponentType
---@param limit any
---@return fastclass.Pool
local function pool_with_limit(world, component_type, limit)
  local pool = component_type.pool
  if not pool then
    local renew = component_type.dialect.renew
    pool = {
      components = {},
      ready = 0,
      count = 0,
      capacity = 0,
      can_reuse = renew ~= nil,
      idle_frames = 0,
      withdrawn = false,
    }
    component_type.pool, world._pooled_types[#world._pooled_types + 1] = pool, component_type
    if renew then
      component_type.make = new_maker(pool, component_type, renew, component_type.dialect.constructor_keys[1])
    end
  end
  pool.limit, pool.capacity = limit, pool.can_reuse and type(limit) == "number" and limit or 0
  while pool.count > 0 and pool.count > pool.capacity do
    pool.components[pool.count], pool.count = false, pool.count - 1
  end
  pool.ready = pool.ready < pool.count and pool.ready or pool.count
  return pool
end

---@param world fastclass.World
---@param component_type fastclass.ComponentType
---@param component table one that has just been removed
---@param limit any
function pools.keep(world, component_type, component, limit)
  local pool = component_type.pool
  if not pool or pool.limit ~= limit then
    pool = pool_with_limit(world, component_type, limit)
  end
  local count = pool.count + 1
  if count <= pool.capacity then
    pool.components[count], pool.count = component, count
  end
end

---Keeps a component from being reused, because the program is attaching it again.
---@param pool fastclass.Pool
---@param component table
function pools.withdraw(pool, component)
  pool.withdrawn = pool.withdrawn or {}
  pool.withdrawn[component] = true
end

---Takes components that are attached again out of the pool. One that has since been removed again is kept, but only
---once.
---@param pool fastclass.Pool
local function drop_withdrawn(pool)
  local components, is_listed, count = pool.components, {}, 0
  for position = 1, pool.count do
    local component = components[position] --[[@as table]]
    components[position] = false
    if component.entity == false and not is_listed[component] then
      count = count + 1
      components[count], is_listed[component] = component, true
    end
  end
  pool.count, pool.ready, pool.withdrawn = count, 0, false
end

---@param component_type fastclass.ComponentType
local function give_up(component_type)
  component_type.pool, component_type.make = false, component_type.construct
end

---@param world fastclass.World
function pools.begin_frame(world)
  local pooled_types = world._pooled_types
  for position = #pooled_types, 1, -1 do
    local pool = pooled_types[position].pool --[[@as fastclass.Pool]]
    if pool.withdrawn then
      drop_withdrawn(pool)
    end
    pool.idle_frames = pool.count > pool.ready and 0 or pool.idle_frames + 1
    pool.ready = pool.count
    if pool.idle_frames > MAX_IDLE_FRAMES then
      give_up(table.remove(pooled_types, position))
    end
  end
end

---@param world fastclass.World
function pools.clear(world)
  for _, component_type in ipairs(world._pooled_types) do
    give_up(component_type)
  end
  world._pooled_types = {}
end

return pools
