-- The methods of entities: adding, finding and removing components.
local arguments = require("ecs.arguments")
local attach = require("ecs.attach")
local cascade = require("support.cascade")
local claims = require("ecs.claims")
local component_types = require("ecs.component_types")
local detach = require("ecs.detach")
local frames = require("ecs.frames")
local interruptions = require("ecs.interruptions")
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
  return not set.world and IS_REMOVED
    or arguments.why_not_a_class(Type)
    or pools.why_not_a_limit(Type.pool_limit)
end

---@param entity fastclass.Entity one whose removal has not begun
---@param Type table
---@return fastclass.Step
local function step_that_adds(entity, Type)
  local world = entity._set.world --[[@as fastclass.World]]
  world._changing = step_that_adds
  local step = type_sets.adding(entity._set, entity._index, Type)
  world._changing = false
  return step
end

---Stores a component whose `entity` has been set, and calls the callbacks and `Awake`.
---@param entity fastclass.Entity
---@param world fastclass.World
---@param component table
---@param component_type fastclass.ComponentType
---@return boolean is_attached false if the entity is being removed, or may have no other of that type
local function attach_slowly(entity, world, component, component_type)
  world._changing = attach_slowly
  local step = attach.store_unusual(entity, component, component_type)
  local due = step and step.update_lists and step.update_lists(step, entity._index)
  if step and (component.native_twin or component.Update) then
    attach.start_updates(world, component, component_type)
  end
  world._changing = false
  if not step then
    component.entity = false
  elseif due then
    attach.announce_and_wake(world, entity, due, component)
  else
    attach.wake(component)
  end
  return step ~= nil
end

---@param self fastclass.Entity
---@param Type table
---@param ... any for its constructor
---@return table
local function AddComponent(self, Type, ...)
  local set = self and self._set or REMOVED
  local steps, world = set.steps, set.world --[[@as fastclass.World]]
  if world and world._changing and interruptions.is_real(world) then
    return frames.defer(world, AddComponent, self, Type, ...) --[[@as table]]
  end
  ---@type fastclass.Step?
  local step = steps[Type]
  local component_type = step and step.is_usual and step.component_type
  if not component_type then
    check(self, "AddComponent", not step and why_not_addable(set, Type))
    step = step or not set.is_dying and step_that_adds(self, Type) or nil
    steps, component_type = FORCE_SLOW_PATH, component_types.get(world, Type)
    local present = component_type.store[self._index]
    if present and Type.unique then
      return present
    end
    check(self, "AddComponent", present and step and not Type.multiple and attach.SECOND_OF_A_TYPE)
  end

  local component = (component_type.make or check(self, "AddComponent", CANNOT_CONSTRUCT))(...)
  if component.entity and not rawequal(component.entity, self) then
    check(self, "AddComponent", attach.OWN_ENTITY_FIELD)
  end
  component.entity = self

  -- The constructor, or a setter, may have changed the entity or the world's filters.
  if self._set.steps ~= steps then
    if attach_slowly(self, world, component, component_type) or self._set.is_dying and self._set.world then
      return component
    end
    check(
      self,
      "AddComponent",
      not self._set.world and IS_REMOVED or not Type.unique and attach.SECOND_OF_A_TYPE
    )
    return component_type.store[self._index]
  end
  ---@cast step -nil
  local index, update_lists = self._index, step.update_lists
  self._set, component_type.store[index], world._changing = step.to, component, AddComponent
  local due, twin = update_lists and update_lists(step, index), component.native_twin
  if twin or component.Update then
    attach.start_updates(world, component, component_type)
  end
  world._changing = false
  if due then
    attach.announce_and_wake(world, self, due, component)
  elseif twin or component.Awake then
    attach.wake(component)
  end
  return component
end
Entity.AddComponent = AddComponent

---@param component table one that is already constructed
---@return table component
function Entity:SetComponent(component)
  check(self, "SetComponent", not (self and self._set or REMOVED).world and IS_REMOVED)
  local world = self._set.world --[[@as fastclass.World]]
  if world._changing and interruptions.is_real(world) then
    frames.defer(world, Entity.SetComponent, self, component)
    return component
  end
  local component_type, problem = claims.type_of(world, component)
  local is_own = component_type and repeats.type_of(self, component)
  check(self, "SetComponent", problem or not is_own and component.entity and claims.why_not_free(component))
  ---@cast component_type -nil

  local components, types = repeats.all_of(self)
  local failure
  for position = self._set.is_dying and 0 or #types, 1, -1 do
    local other = components[position]
    if
      types[position] == component_type
      and not rawequal(other, component)
      and repeats.type_of(self, other)
    then
      local its_failure = detach_component(self, other, component_type)
      failure = failure or its_failure
    end
  end
  local is_refused = false
  if not (is_own or self._set.is_dying) then
    check(self, "SetComponent", component.entity and claims.why_not_free(component))
    claims.take(self, component, component_type)
    is_refused = not attach_slowly(self, world, component, component_type)
  end
  cascade.raise(failure)
  check(
    self,
    "SetComponent",
    is_refused and not self._set.is_dying and "a hook added another component of that type meanwhile"
  )
  return component
end

---Removes the entity at the end of the frame.
function Entity:Destroy()
  check(self, "Destroy")
  local world = self._set.world
  if world and not self._set.is_dying then
    frames.defer(world, world.RemoveEntity, world, self)
  end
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

---@param component table or its class, for the first of exactly that class
function Entity:RemoveComponent(component)
  local set = self and self._set or REMOVED
  local attached, component_type = component, set.last
  if not (component_type and component and rawequal(component_type.store[self._index], component)) then
    local store = set.stores[component]
    attached = store and store[self._index] or component
    component_type = attached and repeats.type_of(self, attached) or false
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
