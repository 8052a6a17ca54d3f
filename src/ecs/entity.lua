-- The methods of entities: adding, finding and removing components.
local arguments = require("ecs.arguments")
local attach = require("ecs.attach")
local cascade = require("support.cascade")
local component_types = require("ecs.component_types")
local detach = require("ecs.detach")
local pools = require("ecs.pools")
local repeats = require("ecs.repeats")
local type_sets = require("ecs.type_sets")

local check, REMOVED = arguments.checker("entity", "_set"), type_sets.REMOVED
local detach_component = detach.component

local IS_REMOVED = "this entity has been removed; ask entity:IsValid() first"
local CANNOT_CONSTRUCT = "this class cannot be called; construct the component yourself, and use world:Spawn"
---Never equals a set's `steps`, so the test for the fast path in `AddComponent` fails.
local FORCE_SLOW_PATH = {}

---@class fastclass.Entity
---@field id any
---@field world fastclass.World|false false once it has been removed
---@field _set fastclass.TypeSet
---@field _index integer
local Entity = { __name = "Entity" }

---@return boolean
function Entity:IsValid()
  local set = self and self._set
  if not set then
    check(self, "IsValid")
  end
  return not set.is_dying
end

---@param set fastclass.TypeSet
---@param Type any
---@return string? problem
local function why_not_addable(set, Type)
  return set.is_dying and IS_REMOVED
    or arguments.why_not_a_class(Type)
    or pools.why_not_a_limit(Type.pool_limit)
end

---@param Type table
---@param ... any for its constructor
---@return table
function Entity:AddComponent(Type, ...)
  local set = self and self._set or REMOVED
  local steps = set.steps
  ---@type fastclass.Step?
  local step = steps[Type]
  if not (step and step.is_usual) then
    check(self, "AddComponent", not step and why_not_addable(set, Type))
    step, steps = step or type_sets.adding(set, self._index, Type), FORCE_SLOW_PATH
    if step.to == set and Type.unique then
      return step.component_type.store[self._index]
    end
  end

  local component_type = step.component_type --[[@as fastclass.ComponentType]]
  local component = (component_type.make or check(self, "AddComponent", CANNOT_CONSTRUCT))(...)
  if component.entity and not rawequal(component.entity, self) then
    check(self, "AddComponent", attach.OWN_ENTITY_FIELD)
  end
  component.entity = self

  -- The constructor, or a setter, may have changed the entity or the world's filters.
  if self._set.steps == steps then
    self._set, component_type.store[self._index] = step.to, component
  else
    step = attach.store_unusual(self, component, component_type)
    if not step then
      component.entity = false
      check(self, "AddComponent", self._set.is_dying and IS_REMOVED)
      return component_type.store[self._index]
    end
  end
  if step.update_lists then
    step.update_lists(step, self._index)
  end

  local twin = component.native_twin
  if twin or component.Update then
    attach.start_updates(set.world --[[@as fastclass.World]], component, component_type)
  end
  if step.listeners then
    attach.announce_and_wake(set.world --[[@as fastclass.World]], self, component)
  elseif twin or component.Awake then
    attach.wake(component, self)
  end
  return component
end

---@param Type table
---@return table?
function Entity:GetComponent(Type)
  local set = self and self._set or REMOVED
  local store = set.stores[Type]
  if store then
    return store[self._index]
  end
  check(self, "GetComponent", not set.world and IS_REMOVED or arguments.why_not_a_class(Type))
  -- This makes the next look-up of that class quick.
  component_types.get(set.world --[[@as fastclass.World]], Type)
  return nil
end

---@param Type table
---@return table[]
function Entity:GetComponents(Type)
  -- A plain table is not a class, but may be the parent of one.
  check(self, "GetComponents", type(Type) ~= "table" and arguments.why_not_a_class(Type))
  check(self, "GetComponents", not self._set.world and IS_REMOVED)
  local found, components, types = {}, repeats.all_of(self)
  for position = 1, #components do
    if component_types.descends_from(types[position], Type) then
      found[#found + 1] = components[position]
    end
  end
  return found
end

---@param entity any
---@param value any
---@return string? problem nil if there is just nothing to remove
local function why_not_attached(entity, value)
  if type(value) == "string" then
    return "pass the component or its class, not its name"
  elseif type(value) ~= "table" and type(value) ~= "userdata" then
    return "expected a component, got " .. type(value)
  elseif not arguments.why_not_a_class(value) or value.entity == false or rawequal(value.entity, entity) then
    return nil
  elseif value.entity then
    return "it is attached to another entity; call component.entity:RemoveComponent(component)"
  end
  return "it has never been attached"
end

---@param entity fastclass.Entity
---@param set fastclass.TypeSet
---@param component any
---@return fastclass.ComponentType? component_type nil if the entity does not have that component
local function type_of_attached(entity, set, component)
  if set.has_repeats then
    return (repeats.find(entity, component))
  end
  local index, types = entity._index, set.types
  for position = #types, 1, -1 do
    if rawequal(types[position].store[index], component) then
      return types[position]
    end
  end
end

---@param component table or its class, for the first of exactly that class
function Entity:RemoveComponent(component)
  local set = self and self._set or REMOVED
  local attached, component_type = component, set.last
  if not (component_type and component and rawequal(component_type.store[self._index], component)) then
    local store = set.stores[component]
    attached = store and store[self._index] or component
    component_type = attached and type_of_attached(self, set, attached) or false
    if not component_type then
      check(self, "RemoveComponent", why_not_attached(self, component))
      return
    end
  end
  local failure = detach_component(self, attached, component_type)
  if failure then
    cascade.raise(failure)
  end
end

---@param entity fastclass.Entity
---@return string
local function describe(entity)
  local id = type(entity.id) == "string" and ("%q"):format(entity.id) or tostring(entity.id)
  return (entity._set.is_dying and "Entity %s (removed)" or "Entity %s"):format(id)
end

---What `template.destroy` does with an entity of a world.
---@param entity fastclass.Entity
local function remove(entity)
  if not entity._set.is_dying then
    cascade.raise(detach.entity(entity))
  end
end

return {
  methods = Entity,

  ---@param index table where entities look up what they lack
  ---@return table
  new_metatable = function(index)
    return { __index = index, __tostring = describe, fastclass_remove = remove, fastclass_has_identity = true }
  end,
}
