-- Type sets, and the steps between them.
--
-- A type set lists the component types of an entity, in the order added. Entities with the same list share one set.
-- Adding or removing a component is a step to another set. The step is worked out for the first entity that takes it,
-- and the others reuse it, so they test no filter.
--
-- Steps are only a cache, and are held weakly. So a game with many combinations of types keeps just the sets that
-- its entities have now.
local component_types = require("ecs.component_types")
local events = require("ecs.events")
local filters = require("ecs.filters")
local ordered_list = require("ecs.ordered_list")

local enter, leave = ordered_list.enter, ordered_list.leave

---@class fastclass.TypeSet
---@field world fastclass.World|false false for the set of removed entities
---@field types fastclass.ComponentType[]
---@field last fastclass.ComponentType|false
---@field is_dying boolean whether the entity's removal has begun. It is then in no match list and takes no steps, so
---some of its types may be gone from their stores
---@field has_repeats boolean whether the entity has had two components of one type; see repeats.lua
---@field stores table<table, fastclass.Store> the world's, by class
---@field steps table<any, fastclass.Step> under a class the step that adds it, under a component type the step that
---removes it, and under BIRTH and DEATH those of the entity itself

---@class fastclass.Step
---@field to fastclass.TypeSet
---@field component_type fastclass.ComponentType|false
---@field enters fastclass.MatchList[]|false
---@field leaves fastclass.MatchList[]|false
---@field listeners fastclass.Listener[]|false the callbacks of those lists, in the order to call them
---@field update_lists (fun(step: fastclass.Step, index: integer): fastclass.Due?)|false updates those lists, and
---gives the callbacks that are due; false if there are none. The component that comes or goes must be in its store
---@field is_usual boolean whether it adds a type that the entity lacks, and the entity has no repeats

local WEAK_VALUES = { __mode = "v" }
---Empty tables that every set without steps, and every step without lists, shares. They are never written.
local NO_STEPS, NO_LISTS = {}, {}

local type_sets = { BIRTH = {}, DEATH = {} }

---@type fastclass.TypeSet
type_sets.REMOVED = {
  world = false,
  types = {},
  last = false,
  is_dying = true,
  has_repeats = false,
  stores = {},
  steps = NO_STEPS,
}

---@param world fastclass.World
---@param types fastclass.ComponentType[]
---@param has_repeats boolean
---@return fastclass.TypeSet
local function set_of(world, types, has_repeats)
  local key_parts = { has_repeats and "repeats" or "" }
  for position = 1, #types do
    key_parts[position + 1] = types[position].key
  end
  local key = table.concat(key_parts, " ")
  local set = world._sets[key]
    or {
      world = world,
      types = types,
      last = types[#types] or false,
      is_dying = false,
      has_repeats = has_repeats,
      stores = world._stores,
      steps = NO_STEPS,
    }
  world._sets[key] = set
  return set
end

---@param world fastclass.World
---@return fastclass.TypeSet
function type_sets.empty(world)
  return set_of(world, {}, false)
end

---@param set fastclass.TypeSet
---@return fastclass.TypeSet
function type_sets.with_repeats(set)
  return set_of(set.world --[[@as fastclass.World]], set.types, true)
end

---Steps name match lists and callbacks, so they must be worked out anew when one of those comes or goes.
---@param world fastclass.World
function type_sets.forget_steps(world)
  for _, set in next, world._sets do
    set.steps = NO_STEPS
  end
end

---@param step fastclass.Step
---@param index integer
---@return fastclass.Due?
local function update_lists(step, index)
  local due = step.listeners and events.list(step.to.world --[[@as fastclass.World]], step.listeners, index)
    or nil
  if step.leaves then
    leave(step, index)
  end
  if step.enters then
    enter(step, index)
  end
  return due
end

---Makes a step, and caches it.
---@param from fastclass.TypeSet
---@param key any
---@param to fastclass.TypeSet
---@param component_type fastclass.ComponentType|false
---@param enters fastclass.MatchList[]
---@param leaves fastclass.MatchList[]
---@return fastclass.Step
local function new_step(from, key, to, component_type, enters, leaves)
  local step = {
    to = to,
    component_type = component_type,
    enters = enters ~= NO_LISTS and enters,
    leaves = leaves ~= NO_LISTS and leaves,
    listeners = events.listeners_of(enters, leaves),
    update_lists = update_lists,
    is_usual = #to.types > #from.types and not to.has_repeats,
  }
  if not (step.listeners or step.enters and step.leaves) then
    step.update_lists = step.enters and enter or step.leaves and leave
  end
  if from.steps == NO_STEPS then
    from.steps = setmetatable({}, WEAK_VALUES)
  end
  from.steps[key] = step
  return step
end

---@param lists fastclass.MatchList[]
---@param list fastclass.MatchList
---@return fastclass.MatchList[]
local function appended(lists, list)
  lists = lists == NO_LISTS and {} or lists
  lists[#lists + 1] = list
  return lists
end

---The step that adds a type if the entity lacks it, and otherwise removes it.
---@param from fastclass.TypeSet
---@param key any
---@param index integer of an entity that has that set
---@param changed fastclass.ComponentType
---@return fastclass.Step
local function new_toggling_step(from, key, index, changed)
  local types = {}
  for position = 1, #from.types do
    types[#types + 1] = from.types[position] ~= changed and from.types[position] or nil
  end
  types[#types + 1] = changed.store[index] == nil and changed or nil

  local enters, leaves = NO_LISTS, NO_LISTS
  for list in next, changed.lists do
    local before, after = filters.matches(list.filter, index), filters.matches(list.filter, index, changed)
    if before and not after then
      leaves = appended(leaves, list)
    elseif after and not before then
      enters = appended(enters, list)
    end
  end
  local to = set_of(from.world --[[@as fastclass.World]], types, from.has_repeats)
  return new_step(from, key, to, changed, enters, leaves)
end

---@param from fastclass.TypeSet
---@param index integer of an entity that has that set
---@param class table
---@return fastclass.Step step if the entity has that type already, one that stays in `from`
function type_sets.adding(from, index, class)
  local component_type = component_types.get(from.world --[[@as fastclass.World]], class)
  if component_type.store[index] ~= nil then
    return new_step(from, class, from, component_type, NO_LISTS, NO_LISTS)
  end
  return new_toggling_step(from, class, index, component_type)
end

---@param from fastclass.TypeSet
---@param index integer of an entity that has that set
---@param component_type fastclass.ComponentType
---@return fastclass.Step
function type_sets.removing(from, index, component_type)
  return new_toggling_step(from, component_type, index, component_type)
end

---A new entity enters every list that it matches.
---@param set fastclass.TypeSet
---@param index integer of an entity that has that set
---@return fastclass.Step
function type_sets.birth(set, index)
  local enters = NO_LISTS
  for list in next, set.world._lists do
    if filters.matches(list.filter, index) then
      enters = appended(enters, list)
    end
  end
  return new_step(set, type_sets.BIRTH, set, false, enters, NO_LISTS)
end

---An entity that is removed leaves all its lists at once.
---@param from fastclass.TypeSet
---@param index integer of an entity that has that set
---@return fastclass.Step
function type_sets.death(from, index)
  local leaves = NO_LISTS
  for list in next, from.world._lists do
    if list.row_of[index] then
      leaves = appended(leaves, list)
    end
  end
  ---@type fastclass.TypeSet
  local dying = {
    world = from.world,
    types = from.types,
    last = from.last,
    is_dying = true,
    has_repeats = from.has_repeats,
    stores = from.stores,
    steps = NO_STEPS,
  }
  return new_step(from, type_sets.DEATH, dying, false, NO_LISTS, leaves)
end

return type_sets
