-- Checks components that the program has constructed itself, for `Spawn` and `SetComponent`.
local arguments = require("ecs.arguments")
local attach = require("ecs.attach")
local component_types = require("ecs.component_types")
local dialects = require("support.dialects")
local pools = require("ecs.pools")
local repeats = require("ecs.repeats")

local claims = {}

---@param world fastclass.World
---@param component any
---@return fastclass.ComponentType? component_type
---@return string? problem
function claims.type_of(world, component)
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
function claims.why_not_free(component)
  local owner = component.entity
  if arguments.is_entity(owner) and repeats.type_of(owner, component) then
    return ("it is attached already, to %s; remove it from there first"):format(tostring(owner))
  end
  return attach.OWN_ENTITY_FIELD
end

---@param entity fastclass.Entity
---@param component table one that is free
---@param component_type fastclass.ComponentType
function claims.take(entity, component, component_type)
  if component_type.pool and component.entity == false then
    pools.withdraw(component_type.pool, component)
  end
  component.entity = entity
end

---Checks every component, and only then sets their `entity`.
---@param world fastclass.World
---@param entity fastclass.Entity
---@param components any[]
---@param count integer
---@return fastclass.ComponentType[] types
---@return string? problem
function claims.take_all(world, entity, components, count)
  local types, is_listed = {}, {}
  for position = 1, count do
    local component = components[position]
    local component_type, problem = claims.type_of(world, component)
    if component_type then
      problem = component.entity and claims.why_not_free(component)
        or is_listed[component] and "it is listed twice"
        or is_listed[component_type] and component_type.class.unique and "its class is unique, and is listed twice"
        or is_listed[component_type] and not component_type.class.multiple and attach.SECOND_OF_A_TYPE
      types[position], is_listed[component], is_listed[component_type] = component_type, true, true
    end
    if problem then
      return types, ("component %d: %s"):format(position, problem)
    end
  end
  for position = 1, count do
    claims.take(entity, components[position], types[position])
  end
  return types
end

return claims
