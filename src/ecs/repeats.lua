-- The components of an entity that has several of one type.
--
-- A store holds only the first of each type, and a type set names each type once. So from its first repeat on, an
-- entity also has a list of all its components.
local type_sets = require("ecs.type_sets")

---Two lists of the same length, in the order added.
---@class fastclass.Repeats
---@field components table[]
---@field types fastclass.ComponentType[]

local repeats = {}

---@param entity fastclass.Entity any, with or without repeats
---@return table[] components in the order added. Do not change them
---@return fastclass.ComponentType[] types
function repeats.all_of(entity)
  local set, index = entity._set, entity._index
  if set.has_repeats then
    local listed = set.world._repeats[index]
    return listed.components, listed.types
  end
  local components, types = {}, {}
  for _, component_type in ipairs(set.types) do
    if component_type.store[index] ~= nil then
      components[#types + 1], types[#types + 1] = component_type.store[index], component_type
    end
  end
  return components, types
end

---Lists a new component. Call it before the entity takes the step that adds the type, if it needs one.
---@param entity fastclass.Entity
---@param component table
---@param component_type fastclass.ComponentType
function repeats.add(entity, component, component_type)
  local components, types = repeats.all_of(entity)
  components[#components + 1], types[#types + 1] = component, component_type
  if not entity._set.has_repeats then
    entity._set.world._repeats[entity._index] = { components = components, types = types }
    entity._set = type_sets.with_repeats(entity._set)
  end
end

---@param entity fastclass.Entity
---@param component table
---@return fastclass.ComponentType? component_type nil if the entity does not have that component
---@return integer position
function repeats.find(entity, component)
  local components, types = repeats.all_of(entity)
  local position = #components
  while position > 0 and not rawequal(components[position], component) do
    position = position - 1
  end
  return types[position], position
end

---Takes a component off the list. If it was the first of its type, the next takes its place in the store.
---@param entity fastclass.Entity
---@param component table
---@return boolean has_another whether the entity still has that type
function repeats.remove(entity, component)
  local components, types = repeats.all_of(entity)
  local component_type, position = repeats.find(entity, component)
  ---@cast component_type fastclass.ComponentType
  table.remove(components, position)
  table.remove(types, position)
  if not rawequal(component_type.store[entity._index], component) then
    return true
  end
  for later = position, #types do
    if types[later] == component_type then
      component_type.store[entity._index] = components[later]
      return true
    end
  end
  return false
end

return repeats
