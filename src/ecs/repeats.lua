-- The components of an entity that has several of one type, which its class must allow with `multiple`.
--
-- A store holds only the first of each type, and a type set names each type once. So from its first repeat on, an
-- entity also has all its components in a linked list, and those of each type in another.
local type_sets = require("ecs.type_sets")

---@class fastclass.RepeatLink
---@field component table
---@field component_type fastclass.ComponentType
---@field before? fastclass.RepeatLink
---@field after? fastclass.RepeatLink
---@field same_before? fastclass.RepeatLink of the same type
---@field same_after? fastclass.RepeatLink

---@class fastclass.Repeats
---@field link_of table<table, fastclass.RepeatLink> by component
---@field last_of table<fastclass.ComponentType, fastclass.RepeatLink>
---@field first? fastclass.RepeatLink
---@field last? fastclass.RepeatLink

local repeats = {}

---@param entity fastclass.Entity one that has repeats
---@return fastclass.Repeats
function repeats.of(entity)
  return entity._set.world._repeats[entity._index]
end

---@param entity fastclass.Entity any, with or without repeats
---@return table[] components a new list, in the order added
---@return fastclass.ComponentType[] types
function repeats.all_of(entity)
  local components, types = {}, {}
  local set, index = entity._set, entity._index
  local link = set.has_repeats and repeats.of(entity).first
  while link do
    components[#types + 1], types[#types + 1], link = link.component, link.component_type, link.after
  end
  for _, component_type in ipairs(set.has_repeats and {} or set.types) do
    if component_type.store[index] then
      components[#types + 1], types[#types + 1] = component_type.store[index], component_type
    end
  end
  return components, types
end

---@param listed fastclass.Repeats
---@param component table
---@param component_type fastclass.ComponentType
local function append(listed, component, component_type)
  local before, same_before = listed.last, listed.last_of[component_type]
  local link =
    { component = component, component_type = component_type, before = before, same_before = same_before }
  listed.link_of[component], listed.last_of[component_type] = link, link
  listed.first, listed.last = listed.first or link, link
  if before then
    before.after = link
  end
  if same_before then
    same_before.same_after = link
  end
end

---Lists a new component. Call it before the entity takes the step that adds the type, if it needs one.
---@param entity fastclass.Entity
---@param component table
---@param component_type fastclass.ComponentType
function repeats.add(entity, component, component_type)
  if not entity._set.has_repeats then
    local listed, components, types = { link_of = {}, last_of = {} }, repeats.all_of(entity)
    for position = 1, #types do
      append(listed, components[position], types[position])
    end
    entity._set.world._repeats[entity._index] = listed
    entity._set = type_sets.with_repeats(entity._set)
  end
  append(repeats.of(entity), component, component_type)
end

---@param entity fastclass.Entity any, with or without repeats
---@param component any
---@return fastclass.ComponentType? component_type nil if the entity does not have that component
function repeats.type_of(entity, component)
  local set, index = entity._set, entity._index
  if set.has_repeats then
    local link = repeats.of(entity).link_of[component]
    return link and link.component_type
  end
  for position = #set.types, 1, -1 do
    if rawequal(set.types[position].store[index], component) then
      return set.types[position]
    end
  end
end

---Takes a component off the lists.
---@param entity fastclass.Entity
---@param component table
---@return table? first of its type that the entity still has
function repeats.remove(entity, component)
  local listed = repeats.of(entity)
  local link = listed.link_of[component]
  local before, after, same_before, same_after = link.before, link.after, link.same_before, link.same_after
  listed.link_of[component] = nil
  listed.first, listed.last = before and listed.first or after, after and listed.last or before
  if before then
    before.after = after
  end
  if after then
    after.before = before
  end
  if same_after then
    same_after.same_before = same_before
  else
    listed.last_of[link.component_type] = same_before
  end
  if same_before then
    same_before.same_after = same_after
    return link.component_type.store[entity._index]
  end
  return same_after and same_after.component
end

return repeats
