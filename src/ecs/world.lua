-- The methods of worlds for entities. systems.lua has the others.
local books_of = require("ecs.books")
local cascade = require("support.cascade")
local check = require("ecs.check_world")
local Entity = require("ecs.entity")
local events = require("ecs.events")
local host = require("support.host")
local lifecycle = require("template.lifecycle")
local removal = require("ecs.removal")
local system_methods = require("ecs.systems")

local error, getmetatable, ipairs, next = host.error, host.getmetatable, host.ipairs, host.next
local pcall, rawget, setmetatable, tostring = host.pcall, host.rawget, host.setmetatable, host.tostring
local type = host.type
local SERIAL, remove_entity = books_of.SERIAL, removal.remove_entity

local PLAIN_ENTITY, NO_SCRIPT = { __index = Entity }, {}
---Counting would never reach a larger id, and beyond twice this it would stand still.
local MAX_COUNTED_ID = 2 ^ 52
---How often `Clear` goes on to remove what hooks have made meanwhile.
local MAX_CLEARINGS = 100

---@class fastclass.World
---@field _entities table<any, fastclass.Entity>
---@field _blanks table[]
---@field _spare_books table[]
---@field _created integer the last serial number, which no id that was ever used exceeds
---@field _kinds table<table, fastclass.Kind>
---@field _updaters fastclass.Updaters
---@field _open_rosters fastclass.Roster[] those that an entity without components matches
---@field _events fastclass.Events
---@field _phases table<string, fastclass.Phase>
---@field _systems table<table, fastclass.System> under their handles, weakly
local World = system_methods

---@param id any
---@return fastclass.Entity?
function World:GetEntity(id)
  if type(self) ~= "table" or not self._entities then
    check(self, "GetEntity")
  end
  return self._entities[id]
end

---@param world fastclass.World
---@param entity fastclass.Entity
local function join_open_rosters(world, entity)
  for _, roster in ipairs(world._open_rosters) do
    roster.put(entity._books, entity)
  end
  cascade.run(events.deliver, world._events)
end

---@param script table
---@return table
local function methods_before(script)
  local methods = {}
  for name, method in next, Entity do
    methods[name] = method
  end
  return setmetatable(methods, { __index = script })
end

local spawn = lifecycle.spawner(methods_before, function(entity, attempt)
  local world, id, books = attempt.world, attempt.id, books_of.new(attempt.world._spare_books)
  local serial = world._created + 1
  -- New ids pass over a given one, so that they never find another entity after it has gone.
  if type(id) == "number" and id > serial and id <= MAX_COUNTED_ID and id % 1 == 0 then
    serial = host.math.tointeger and host.math.tointeger(id) or id
  end
  books[SERIAL], books.id, world._created = serial, id, serial
  entity.id, entity.world, entity._books, entity._kinds = id or serial, world, books, world._kinds
  world._entities[id or serial], attempt.entity = entity, entity
  if world._open_rosters[1] then
    join_open_rosters(world, entity)
  end
end)

---@param world fastclass.World
---@param script any
---@param options any
---@return fastclass.Entity
---@return string[] skipped
local function create_from(world, script, options)
  local attempt = { world = world, id = type(options) == "table" and options.id or nil }
  local spawned, entity_or_problem, skipped = pcall(spawn, script, options, attempt)
  if spawned then
    return entity_or_problem, skipped
  elseif attempt.entity and attempt.entity._kinds then
    -- The caller never gets this entity, so could not remove it.
    pcall(remove_entity, world, attempt.entity, false)
  end
  error(entity_or_problem, 0)
end

---@param script? table|string
---@param options? table as for `template.spawn`
---@return fastclass.Entity
---@return string[]? skipped
function World:CreateEntity(script, options)
  local entities = self and self._entities
  if not entities then
    check(self, "CreateEntity")
  elseif script ~= nil or options ~= nil then
    local id = type(options) == "table" and options.id or nil
    if id ~= id or entities[id] then
      check(
        self,
        "CreateEntity",
        ("the id %s is taken or unusable; leave it out to get a new one"):format(tostring(id))
      )
    end
    return create_from(self, script == nil and NO_SCRIPT or script, options)
  end

  local blanks, serial = self._blanks, self._created + 1
  if not blanks[1] then
    books_of.make_blank_entities(blanks, self._spare_books, serial, PLAIN_ENTITY)
  end
  local last = #blanks
  local entity = blanks[last]
  blanks[last], entity._books[SERIAL], self._created = nil, serial, serial
  entity.id, entity.world, entity._kinds, entities[serial] = serial, self, self._kinds, entity
  if self._open_rosters[1] then
    join_open_rosters(self, entity)
  end
  return entity
end

---@param world fastclass.World
---@param entity any
---@return string? problem
local function why_not_an_entity(world, entity)
  if type(entity) ~= "table" or not rawget(entity, "_books") then
    return "expected an entity; for an id, pass world:GetEntity(id)"
  end
  return entity.world
      and entity.world ~= world
      and "this entity is of another world; call that on entity.world"
    or nil
end

---@param entity fastclass.Entity
function World:RemoveEntity(entity)
  local metatable = getmetatable(entity)
  if metatable ~= PLAIN_ENTITY or entity.world ~= self then
    check(self, "RemoveEntity", why_not_an_entity(self, entity))
  end
  if entity._kinds then
    remove_entity(self, entity, metatable ~= PLAIN_ENTITY)
  end
end

---@return fastclass.Entity[] entities in the order of creation
function World:Entities()
  check(self, "Entities")
  return books_of.by_age(self._entities)
end

---@param entity fastclass.Entity
---@return table[] components in the order added
function World:Components(entity)
  check(self, "Components", why_not_an_entity(self, entity))
  return books_of.components(entity._books)
end

---@param world fastclass.World
---@param clearings integer
---@param steps fastclass.Steps
local function clear(world, clearings, steps)
  local entities = books_of.by_age(world._entities)
  if entities[1] and clearings == MAX_CLEARINGS then
    error("Clear: hooks keep making new entities", 0)
  elseif entities[1] then
    cascade.push(steps, clear, world, clearings + 1)
  end
  for position = #entities, 1, -1 do
    cascade.push(steps, World.RemoveEntity, world, entities[position])
  end
end

function World:Clear()
  check(self, "Clear")
  cascade.run(clear, self, 0)
end

return World
