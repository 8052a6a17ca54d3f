-- Attaches components: stores them, and then calls the queries' callbacks and `Awake`.
local cascade = require("support.cascade")
local events = require("ecs.events")
local ordered_list = require("ecs.ordered_list")
local repeats = require("ecs.repeats")
local type_sets = require("ecs.type_sets")

local attach = {}

attach.OWN_ENTITY_FIELD =
  "the component has a field called `entity`, which the world sets to its owner; give that field another name"

---The slow way to store a component. It also handles a second component of one type, and a step that is not cached.
---@param entity fastclass.Entity
---@param component table
---@param component_type fastclass.ComponentType
---@return fastclass.Step? step the caller must update its lists. Nil if the entity is dying or has that unique type
function attach.store_unusual(entity, component, component_type)
  local set, index, class = entity._set, entity._index, component_type.class
  if set.is_dying then
    return nil
  end
  local step = set.steps[class] or type_sets.adding(set, index, class)
  if step.to == set and class.unique then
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
---@param entity fastclass.Entity
function attach.wake(component, entity)
  -- A callback, or another component's `Awake`, may have removed it again.
  if not rawequal(component.entity, entity) then
    return
  elseif component.native_twin then
    component.native_twin:Attach(component)
  elseif component.Awake then
    component:Awake()
  end
end

---Calls the callbacks that are due, and then wakes the components, even if some of those calls fail.
---@param world fastclass.World
---@param entity fastclass.Entity
---@param components table[]
---@return fastclass.Failure
local function announce_and_wake_all(world, entity, components)
  local failure = events.deliver(world, nil)
  for position = 1, #components do
    local component = components[position]
    if component.Awake or component.native_twin then
      failure = cascade.try(failure, attach.wake, component, entity)
    end
  end
  return failure
end

---@param world fastclass.World
---@param entity fastclass.Entity
---@param components table[]
---@return fastclass.Failure
function attach.announce_and_wake_all(world, entity, components)
  if cascade.may_be_too_deep and cascade.postpone(announce_and_wake_all, world, entity, components) then
    return nil
  end
  return announce_and_wake_all(world, entity, components)
end

---The same for one component, without a list.
---@param world fastclass.World
---@param entity fastclass.Entity
---@param component table
function attach.announce_and_wake(world, entity, component)
  if cascade.may_be_too_deep then
    return cascade.raise(attach.announce_and_wake_all(world, entity, { component }))
  end
  local failure = events.deliver(world, nil)
  if component.Awake or component.native_twin then
    failure = cascade.try(failure, attach.wake, component, entity)
  end
  if failure then
    cascade.raise(failure)
  end
end

return attach
