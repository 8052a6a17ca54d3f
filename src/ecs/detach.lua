-- Detaches components, and removes entities. A removal always finishes: errors in hooks are caught and returned.
local cascade = require("support.cascade")
local events = require("ecs.events")
local ordered_list = require("ecs.ordered_list")
local pools = require("ecs.pools")
local repeats = require("ecs.repeats")
local indexes = require("ecs.indexes")
local type_sets = require("ecs.type_sets")

local deliver, keep_in_pool, try, vacate = events.deliver, pools.keep, cascade.try, indexes.vacate
local DEATH, REMOVED = type_sets.DEATH, type_sets.REMOVED

local detach = {}

---@param component table
local function forget_entity(component)
  component.entity = false
end

---Calls the hooks of a component that is no longer on its entity, and lets go of it.
---@param world fastclass.World
---@param component table
---@param component_type fastclass.ComponentType
---@param failure? fastclass.Failure
---@return fastclass.Failure
local function release(world, component, component_type, failure)
  local twin
  if component_type.has_updated then
    ordered_list.leave(world._update_step, component)
    twin = component.native_twin
  end
  if component.OnDetach then
    failure = try(failure, component.OnDetach, component)
  end
  if twin then
    failure = try(failure, cascade.call_method, twin, "Detach")
  end
  if component_type.has_setters then
    failure = try(failure, forget_entity, component)
  else
    component.entity = false
  end
  local limit, reset = component_type.class.pool_limit, component.Reset
  if limit then
    keep_in_pool(world, component_type, component, limit)
  end
  return reset and try(failure, reset, component) or failure
end

---@param world fastclass.World
---@param component table
---@param component_type fastclass.ComponentType
---@return fastclass.Failure
local function announce_and_release(world, component, component_type)
  return release(world, component, component_type, deliver(world, nil))
end

---@param entity fastclass.Entity
---@param component table one that the entity has
---@param component_type fastclass.ComponentType
---@return fastclass.Failure
function detach.component(entity, component, component_type)
  local set, index = entity._set, entity._index
  local world = set.world --[[@as fastclass.World]]
  local has_events
  if set.has_repeats and repeats.remove(entity, component) then
    has_events = set.is_dying
  elseif set.is_dying then
    component_type.store[index], has_events = nil, true
  else
    local step = set.steps[component_type] or type_sets.removing(set, index, component_type)
    if step.update_lists then
      step.update_lists(step, index)
    end
    entity._set, component_type.store[index], has_events = step.to, nil, step.listeners
  end
  -- Callbacks come before `release`, and one of them may call `world:Update`.
  if component_type.has_updated then
    ordered_list.leave(world._update_step, component)
  end

  if cascade.may_be_too_deep and cascade.postpone(announce_and_release, world, component, component_type) then
    return nil
  end
  return release(world, component, component_type, has_events and deliver(world, nil) or nil)
end

---@param world fastclass.World
---@param entity fastclass.Entity one that is dying, and has repeats
---@param failure fastclass.Failure
---@return fastclass.Failure
local function detach_repeats(world, entity, failure)
  local components, types = repeats.all_of(entity)
  while types[1] do
    local its_failure = detach.component(entity, components[#types], types[#types])
    failure = failure or its_failure
  end
  world._repeats[entity._index] = nil
  return failure
end

---@param world fastclass.World
---@param entity fastclass.Entity one that is dying
---@param has_events any whether callbacks are due
---@return fastclass.Failure
local function dismantle(world, entity, has_events)
  local set, index, failure = entity._set, entity._index, nil
  local shut_down = world._shut_down_of[index]
  if shut_down then
    world._shut_down_of[index] = nil
    failure = shut_down(entity)
  end
  if has_events then
    failure = deliver(world, failure)
  end
  if set.has_repeats then
    failure = detach_repeats(world, entity, failure)
  end

  local types = set.types
  for position = #types, 1, -1 do
    local component_type = types[position]
    local store = component_type.store
    local component = store[index]
    -- A hook may have removed it already.
    if component then
      store[index] = nil
      if
        component_type.needs_care
        or component_type.class.pool_limit
        or component.OnDetach
        or component.Reset
      then
        failure = release(world, component, component_type, failure)
      else
        component.entity = false
      end
    end
  end
  entity.world, entity._set = false, REMOVED
  vacate(world, index)
  return failure
end

---@param entity fastclass.Entity one that is valid
---@return fastclass.Failure
function detach.entity(entity)
  local set, index = entity._set, entity._index
  local world = set.world --[[@as fastclass.World]]
  local step = set.steps[DEATH] or type_sets.death(set, index)
  if world._by_id then
    indexes.release_id(world._by_id, entity)
  end
  if step.update_lists then
    step.update_lists(step, index)
  end
  entity._set = step.to
  if cascade.may_be_too_deep and cascade.postpone(dismantle, world, entity, step.listeners) then
    return nil
  end
  return dismantle(world, entity, step.listeners)
end

return detach
