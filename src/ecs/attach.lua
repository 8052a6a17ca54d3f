-- Attaches components: stores them, and then calls the queries' callbacks and `Awake`.
--
-- A new component can be removed again before its `Awake` is called, by a callback or by another component's `Awake`.
-- So it is marked in `world._asleep` until that call. If it is removed while marked, it gets no `Awake` and no `OnDetach`.
local cascade = require("support.cascade")
local events = require("ecs.events")
local ordered_list = require("ecs.ordered_list")
local repeats = require("ecs.repeats")
local type_sets = require("ecs.type_sets")

local attach = {}

attach.OWN_ENTITY_FIELD =
  "the component has a field called `entity`, which the world sets to its owner; give that field another name"
attach.SECOND_OF_A_TYPE = "an entity takes one component of a type; replace it with SetComponent, "
  .. "or set `unique = true` on the class to keep the first, or `multiple = true` to allow several"

---The slow way to store a component. It also handles a second component of one type, and a step that is not cached.
---@param entity fastclass.Entity
---@param component table
---@param component_type fastclass.ComponentType
---@return fastclass.Step? step the caller must update its lists. Nil if the entity is dying or may have no other of that type
function attach.store_unusual(entity, component, component_type)
  local set, index, class = entity._set, entity._index, component_type.class
  if set.is_dying then
    return nil
  end
  local step = set.steps[class] or type_sets.adding(set, index, class)
  if step.to == set and (class.unique or not class.multiple) then
    return nil
  elseif not step.is_usual then
    repeats.add(entity, component, component_type)
  end
  if step.to ~= set then
    entity._set, component_type.store[index] = step.to, component
  end
  return step
end

---Adds the component to those whose `Update` the world calls. If it has a native twin, the twin's is called.
---@param world fastclass.World
---@param component table
---@param component_type fastclass.ComponentType
function attach.start_updates(world, component, component_type)
  component_type.has_updated, component_type.needs_care = true, true
  ordered_list.enter(world._update_step, component)
end

---@param component table
function attach.wake(component)
  if component.native_twin then
    component.native_twin:Attach(component)
  elseif component.Awake then
    component:Awake()
  end
end

---@param world fastclass.World
---@param entity fastclass.Entity
---@param component table
---@param failure fastclass.Failure
---@return fastclass.Failure
local function wake_if_asleep(world, entity, component, failure)
  if world._asleep[component] and rawequal(component.entity, entity) and not entity._set.is_dying then
    world._asleep[component] = nil
    return cascade.try(failure, attach.wake, component)
  end
  return failure
end

---Calls the callbacks that are due, and then wakes the components that are asleep, even if some of those calls fail.
---@param entity fastclass.Entity
---@param due? fastclass.Due
---@param components table[]
---@return fastclass.Failure
function attach.announce_and_wake_all(entity, due, components)
  local world = entity.world
  if not world then
    return nil
  end
  local failure = due and events.deliver(world, due, nil)
  for position = 1, #components do
    failure = wake_if_asleep(world, entity, components[position], failure)
  end
  return failure
end

---The same for at most one component, and it raises the first error.
---@param world fastclass.World
---@param entity fastclass.Entity
---@param due fastclass.Due
---@param component? table
function attach.announce_and_wake(world, entity, due, component)
  local has_hook = component and (component.Awake or component.native_twin)
  if component and has_hook then
    world._asleep[component] = true
  end
  if
    cascade.may_be_too_deep and cascade.postpone(attach.announce_and_wake_all, entity, due, { component })
  then
    return
  end
  local failure = events.deliver(world, due, nil)
  if component and has_hook then
    failure = wake_if_asleep(world, entity, component, failure)
  end
  if failure then
    cascade.raise(failure)
  end
end

return attach
