-- The methods of worlds that make, find and remove entities.
local arguments = require("ecs.arguments")
local attach = require("ecs.attach")
local cascade = require("support.cascade")
local detach = require("ecs.detach")
local entities = require("ecs.entity")
local frames = require("ecs.frames")
local interruptions = require("ecs.interruptions")
local key_name = require("support.key_name")
local pools = require("ecs.pools")
local repeats = require("ecs.repeats")
local indexes = require("ecs.indexes")
local type_sets = require("ecs.type_sets")

local BIRTH, check, occupy, remove_entity =
  type_sets.BIRTH, arguments.check_world, indexes.occupy, detach.entity

local ENTITY = entities.new_metatable(entities.methods)
local NEED_A_SCRIPT =
  { archetype = true, Properties = true, PropertiesInstance = true, server = true, client = true }
---How often `Clear` goes on to remove what hooks have made meanwhile.
local MAX_CLEARINGS = 100

---@class fastclass.World
local World = { Spawn = require("ecs.spawn")(ENTITY) }

---A script's name that is misspelt gives nil, so nil is a script only where the options show that it is meant.
---@param options any
---@return string? problem
---@return string[]? skipped the unknown keys
local function read_plain_options(options)
  local problem = "the script is nil; check its name. For an entity without one, call world:CreateEntity()"
  if type(options) ~= "table" then
    return problem
  end
  local skipped = {}
  for key in next, options do
    if NEED_A_SCRIPT[key] then
      return problem
    end
    skipped[#skipped + 1] = key ~= "id" and key_name(key) or nil
  end
  table.sort(skipped)
  return nil, skipped
end

---@param world fastclass.World
---@param id any
---@return string? problem
local function why_not_a_new_id(world, id)
  if id ~= id then
    return "NaN cannot be an id"
  elseif id ~= nil and indexes.entities_by_id(world)[id] then
    local advice = "; if entities get new ids while you load others, call world:ReserveIds first"
    return ("the id %s is taken%s"):format(tostring(id), indexes.is_countable(id) and advice or "")
  end
end

---@param self fastclass.World
---@param ... any nothing, or a script and the options of `template.spawn`
---@return fastclass.Entity
---@return string[]? skipped
local function CreateEntity(self, ...)
  local set, id, skipped = self and self._empty_set, nil, nil
  if set and self._changing and interruptions.is_real(self) then
    return frames.defer(self, CreateEntity, self, ...) --[[@as fastclass.Entity]]
  elseif not set or select("#", ...) > 0 then
    local script, options = ...
    id = type(options) == "table" and options.id or nil
    check(self, "CreateEntity", set and why_not_a_new_id(self, id))
    if script ~= nil then
      return require("ecs.scripted")(self, script, options, id)
    end
    local problem
    problem, skipped = read_plain_options(options)
    check(self, "CreateEntity", problem)
  end

  self._changing = CreateEntity
  local entity = setmetatable(self._spare or indexes.make_spares(self), ENTITY)
  self._spare = entity._index
  local index = occupy(self, entity, id)
  local birth = set.steps[BIRTH] or type_sets.birth(set, index)
  local due = birth.update_lists and birth.update_lists(birth, index)
  self._changing = false
  if due then
    attach.announce_and_wake(self, entity, due)
  end
  if skipped then
    return entity, skipped
  end
  return entity
end
World.CreateEntity = CreateEntity

---@return integer id no whole-number id that was used or reserved is higher
function World:LastId()
  check(self, "LastId")
  return self._last_id
end

---@param highest integer
function World:ReserveIds(highest)
  check(
    self,
    "ReserveIds",
    not indexes.is_countable(highest) and "pass the highest id, a whole number from 0 to 2^52"
  )
  indexes.reserve_id(self, highest)
end

---@param id any
---@return fastclass.Entity?
function World:GetEntity(id)
  local by_id = type(self) == "table" and self._by_id
  if not by_id then
    check(self, "GetEntity")
    by_id = indexes.entities_by_id(self)
  end
  return by_id[id] or nil
end

---@param world fastclass.World
---@param entity any
---@return string? problem
local function why_not_an_entity(world, entity)
  if not arguments.is_entity(entity) then
    return "expected an entity; for an id, pass world:GetEntity(id)"
  elseif entity._set.world and entity._set.world ~= world then
    return "this entity is of another world; call that on entity.world"
  end
end

---@param entity fastclass.Entity|false false is the `entity` of a component that has been removed
function World:RemoveEntity(entity)
  local set = type(entity) == "table" and entity._set
  if not set or set.world ~= self then
    check(self, "RemoveEntity", entity ~= false and why_not_an_entity(self, entity))
  elseif not set.is_dying then
    local failure = remove_entity(entity --[[@as fastclass.Entity]])
    if failure then
      cascade.raise(failure)
    end
  end
end

---@return fastclass.Entity[] entities in the order of creation
function World:Entities()
  check(self, "Entities")
  ---@type any[]
  local found = indexes.oldest_first(self)
  for position = 1, #found do
    found[position] = self._entities[found[position]]
  end
  return found
end

---@param entity fastclass.Entity
---@return table[] components in the order added
function World:Components(entity)
  check(self, "Components", why_not_an_entity(self, entity))
  return (repeats.all_of(entity))
end

function World:Clear()
  check(self, "Clear")
  if self._changing and interruptions.is_real(self) then
    return frames.defer(self, World.Clear, self)
  end
  local failure
  for clearings = 0, MAX_CLEARINGS do
    local remaining = World.Entities(self)
    if not remaining[1] then
      break
    elseif clearings == MAX_CLEARINGS then
      cascade.raise(failure)
      check(self, "Clear", "hooks keep making new entities")
    end
    for position = #remaining, 1, -1 do
      local entity = remaining[position]
      local its_failure = not entity._set.is_dying and remove_entity(entity) or nil
      failure = failure or its_failure
    end
  end
  pools.clear(self)
  cascade.raise(failure)
end

return World
