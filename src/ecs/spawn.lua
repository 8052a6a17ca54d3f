-- `world:Spawn`: makes an entity of components that are already constructed, in one change.
local arguments = require("ecs.arguments")
local attach = require("ecs.attach")
local cascade = require("support.cascade")
local component_types = require("ecs.component_types")
local detach = require("ecs.detach")
local dialects = require("support.dialects")
local host = require("support.host")
local pools = require("ecs.pools")
local repeats = require("ecs.repeats")
local indexes = require("ecs.indexes")
local type_sets = require("ecs.type_sets")

local getmetatable = host.real_metatable
local BIRTH, REMOVED, check = type_sets.BIRTH, type_sets.REMOVED, arguments.check_world
local occupy = indexes.occupy

---@param world fastclass.World
---@param component any
---@return fastclass.ComponentType? component_type
---@return string? problem
local function type_of(world, component)
  if type(component) ~= "table" and type(component) ~= "userdata" then
    return nil, "expected a component, such as Position(0, 0), got " .. type(component)
  elseif dialects.of(component) then
    return nil, "it is a class; pass a component, such as Position(0, 0)"
  end
  local class = dialects.class_of(component)
  if not class or arguments.why_not_a_class(class) then
    return nil,
      "its class cannot be found; pass an instance of a class, or use entity:AddComponent(Type, ...)"
  end
  local problem = pools.why_not_a_limit(class.pool_limit)
  return not problem and component_types.get(world, class) or nil, problem
end

---@param component table one whose `entity` is set
---@return string
local function why_not_free(component)
  local owner = component.entity
  if arguments.is_entity(owner) and repeats.find(owner, component) then
    return ("it is attached already, to %s; remove it from there first"):format(tostring(owner))
  end
  return attach.OWN_ENTITY_FIELD
end

---Checks every component, and only then sets their `entity`.
---@param world fastclass.World
---@param entity fastclass.Entity
---@param components any[]
---@param count integer
---@return fastclass.ComponentType[] types
---@return string? problem
local function claim(world, entity, components, count)
  local types, is_listed = {}, {}
  for position = 1, count do
    local component = components[position]
    local component_type, problem = type_of(world, component)
    if component_type then
      problem = component.entity and why_not_free(component)
        or is_listed[component] and "it is listed twice"
        or is_listed[component_type]
          and component_type.class.unique
          and "its class is unique, and is listed twice"
      types[position], is_listed[component], is_listed[component_type] = component_type, true, true
    end
    if problem then
      return types, ("component %d: %s"):format(position, problem)
    end
  end
  for position = 1, count do
    local component, pool = components[position], types[position].pool
    if pool and component.entity == false then
      pools.withdraw(pool, component)
    end
    component.entity = entity
  end
  return types
end

---The short way, for new instances of plain classes in a combination that the world has seen before.
---@param set fastclass.TypeSet the empty one
---@param components any[]
---@param count integer
---@return fastclass.TypeSet? set that of the new entity; nil if the components need `claim`
local function usual_set_of(set, components, count)
  for position = 1, count do
    local component = components[position]
    local step = set.steps[getmetatable(component)]
    if not (step and step.is_usual and step.component_type.is_plain) or component.entity ~= nil then
      return nil
    end
    set = step.to
  end
  return set
end

---@param metatable table that of entities
---@return fun(world: fastclass.World, ...: table): fastclass.Entity
return function(metatable)
  return function(world, ...)
    local empty_set = world and world._empty_set
    if not empty_set then
      check(world, "Spawn")
    end
    local components, count = { ... }, select("#", ...)
    local usual_set = usual_set_of(empty_set, components, count)
    local entity = setmetatable(world._spare or indexes.make_spares(world), metatable)
    world._spare = entity._index
    local types = usual_set and usual_set.types
    if not types then
      local problem
      entity._set = REMOVED
      types, problem = claim(world, entity, components, count)
      check(world, "Spawn", problem)
    end

    entity._set = usual_set or empty_set
    local index, has_hooks = occupy(world, entity), false
    for position = 1, count do
      local component = components[position]
      if usual_set then
        types[position].store[index], component.entity = component, entity
      else
        attach.store_unusual(entity, component, types[position])
      end
      if component.native_twin or component.Update then
        attach.start_updates(world, component, types[position])
        has_hooks = true
      elseif component.Awake then
        has_hooks = true
      end
    end

    local birth = entity._set.steps[BIRTH] or type_sets.birth(entity._set, index)
    if birth.update_lists then
      birth.update_lists(birth, index)
    end
    local failure = (has_hooks or birth.listeners) and attach.announce_and_wake_all(world, entity, components)
    if failure then
      -- The caller never gets this entity, so could not remove it.
      if not entity._set.is_dying then
        detach.entity(entity)
      end
      cascade.raise(failure)
    end
    return entity
  end
end
