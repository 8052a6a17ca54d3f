-- `world:Spawn`: makes an entity of components that are already constructed, in one change.
local arguments = require("ecs.arguments")
local attach = require("ecs.attach")
local cascade = require("support.cascade")
local claims = require("ecs.claims")
local detach = require("ecs.detach")
local frames = require("ecs.frames")
local host = require("support.host")
local indexes = require("ecs.indexes")
local interruptions = require("ecs.interruptions")
local type_sets = require("ecs.type_sets")

local getmetatable = host.real_metatable
local BIRTH, REMOVED, check = type_sets.BIRTH, type_sets.REMOVED, arguments.check_world
local occupy = indexes.occupy

---The short way, for new instances of plain classes in a combination that the world has seen before.
---@param set fastclass.TypeSet the empty one
---@param components any[]
---@param count integer
---@return fastclass.TypeSet? set that of the new entity; nil if the components need `claims`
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
  local function Spawn(world, ...)
    local empty_set = world and world._empty_set
    if not empty_set then
      check(world, "Spawn")
    elseif world._changing and interruptions.is_real(world) then
      return frames.defer(world, Spawn, world, ...)
    elseif cascade.may_be_too_deep and cascade.has_no_room() then
      check(world, "Spawn", "hooks that spawn are nested too deep; make the entities in a loop, or use Defer")
    end
    world._changing = Spawn
    local components, count = { ... }, select("#", ...)
    local usual_set = usual_set_of(empty_set, components, count)
    local entity = setmetatable(world._spare or indexes.make_spares(world), metatable)
    world._spare = entity._index
    local types = usual_set and usual_set.types
    if not types then
      local problem
      -- Setting a component's `entity` may call a setter, which is the program's code and may change the world.
      entity._set, world._changing = REMOVED, false
      types, problem = claims.take_all(world, entity, components, count)
      check(world, "Spawn", problem)
      world._changing = Spawn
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
      local twin = component.native_twin
      if twin or component.Update then
        attach.start_updates(world, component, types[position])
      end
      if twin or component.Awake then
        world._asleep[component], has_hooks = true, true
      end
    end

    local birth = entity._set.steps[BIRTH] or type_sets.birth(entity._set, index)
    local due = birth.update_lists and birth.update_lists(birth, index) or nil
    world._changing = false
    local failure = (has_hooks or due) and attach.announce_and_wake_all(entity, due, components)
    if failure then
      -- The caller never gets this entity, so could not remove it.
      if not entity._set.is_dying then
        detach.entity(entity)
      end
      cascade.raise(failure)
    end
    return entity
  end
  return Spawn
end
