-- Detaches components, and removes entities. A removal always finishes: errors in hooks are caught and returned.
local cascade = require("support.cascade")
local events = require("ecs.events")
local frames = require("ecs.frames")
local interruptions = require("ecs.interruptions")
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

---@param world fastclass.World
---@param component table
local function stop_updates(world, component)
  ordered_list.leave(world._update_step, component)
  -- A table that is exactly full is rehashed each time that it loses one key and gains another. So we store false and
  -- not nil. The keys are weak, so this does not keep the component alive.
  world._updated.row_of[component] = false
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
    stop_updates(world, component)
    twin = component.native_twin
  end
  if world._asleep[component] then
    world._asleep[component], twin = nil, nil
  elseif component.OnDetach then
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
  local limit = component_type.class.pool_limit
  if limit then
    keep_in_pool(world, component_type, component, limit)
    return component.Reset and try(failure, component.Reset, component) or failure
  end
  return failure
end

---When the first of several components of a type goes, queries get the next. To their callbacks, the entity has left
---with the one and come with the other.
---@param world fastclass.World
---@param index integer
---@param component_type fastclass.ComponentType
---@param successor table
---@return fastclass.Due?
local function replace_first(world, index, component_type, successor)
  local lists = {}
  for list in next, next(world._watched) and component_type.lists or lists do
    for _, store in ipairs(list.row_of[index] and list.stores or {}) do
      lists[#lists + 1] = store == component_type.store and lists[#lists] ~= list and list or nil
    end
  end
  local leaving, coming = events.listeners_of({}, lists), events.listeners_of(lists, {})
  local due = leaving and events.list(world, leaving, index) or nil
  component_type.store[index] = successor
  return coming and events.list(world, coming, index, due) or due
end

---@param entity fastclass.Entity
---@param component table one that the entity has
---@param component_type fastclass.ComponentType
---@return fastclass.Failure
local function detach_component(entity, component, component_type)
  local set, index = entity._set, entity._index
  local world = set.world --[[@as fastclass.World]]
  if world._changing and interruptions.is_real(world) then
    return frames.defer(world, entity.RemoveComponent, entity, component)
  end
  world._changing = detach_component
  local first, due = set.has_repeats and repeats.remove(entity, component), nil
  if first then
    due = not rawequal(first, component_type.store[index])
        and replace_first(world, index, component_type, first)
      or nil
  elseif set.is_dying then
    component_type.store[index] = nil
  else
    local step = set.steps[component_type] or type_sets.removing(set, index, component_type)
    due = step.update_lists and step.update_lists(step, index) or nil
    entity._set, component_type.store[index] = step.to, nil
  end
  -- Callbacks come before `release`, and one of them may call `world:Update`.
  if component_type.has_updated then
    stop_updates(world, component)
  end
  world._changing = false

  if cascade.may_be_too_deep and detach.postpone_release(world, component, component_type, due) then
    return nil
  end
  return release(world, component, component_type, due and deliver(world, due, nil))
end
detach.component = detach_component

---@param world fastclass.World
---@param component table
---@param component_type fastclass.ComponentType
---@param due? fastclass.Due
---@return boolean is_postponed
function detach.postpone_release(world, component, component_type, due)
  return cascade.postpone(function()
    return release(world, component, component_type, due and deliver(world, due, nil))
  end, world)
end

---@param entity fastclass.Entity one that is dying, and has repeats
---@param failure fastclass.Failure
---@return fastclass.Failure
local function detach_repeats(entity, failure)
  local listed = repeats.of(entity)
  while listed.last do
    local its_failure = detach_component(entity, listed.last.component, listed.last.component_type)
    failure = failure or its_failure
  end
  return failure
end

---@param world fastclass.World
---@param entity fastclass.Entity one that is dying
---@param due? fastclass.Due
---@return fastclass.Failure
local function dismantle(world, entity, due)
  local set, index, failure = entity._set, entity._index, nil
  local shut_down = world._shut_down_of[index]
  if shut_down then
    world._shut_down_of[index] = nil
    failure = shut_down(entity)
  end
  if due then
    failure = deliver(world, due, failure)
  end
  if set.has_repeats then
    failure = detach_repeats(entity, failure)
    world._repeats[index], entity._set = nil, REMOVED
  end

  local types = set.types
  for position = #types, 1, -1 do
    local component_type = types[position]
    local store = component_type.store
    local component = store[index]
    -- A hook may have removed it already.
    if component then
      store[index] = nil
      if component_type.needs_care or component_type.class.pool_limit or component.OnDetach then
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
local function remove_entity(entity)
  local set, index = entity._set, entity._index
  local world = set.world --[[@as fastclass.World]]
  if world._changing and interruptions.is_real(world) then
    return frames.defer(world, world.RemoveEntity, world, entity)
  end
  world._changing = remove_entity
  local step = set.steps[DEATH] or type_sets.death(set, index)
  if world._by_id then
    indexes.release_id(world, entity)
  end
  local due = step.update_lists and step.update_lists(step, index) or nil
  entity._set, world._changing = step.to, false
  if cascade.may_be_too_deep and cascade.postpone(dismantle, world, entity, due) then
    return nil
  end
  return dismantle(world, entity, due)
end
detach.entity = remove_entity

return detach
