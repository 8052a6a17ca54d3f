-- The methods of worlds: their entities and their systems.
local blanks = require("ecs.blanks")
local Entity = require("ecs.entity")
local host = require("support.host")
local kinds = require("ecs.kinds")
local lifecycle = require("template.lifecycle")
local new_roster = require("ecs.roster")

local error, getmetatable, ipairs, pcall = host.error, host.getmetatable, host.ipairs, host.pcall
local rawget, setmetatable, table, tostring = host.rawget, host.setmetatable, host.table, host.tostring
local type = host.type

---A roster has two upvalues for each type, and Lua 5.1 allows 60.
local MAX_TYPES = 16
local UPDATE = "update"
local PLAIN_ENTITY = { __index = Entity }

---@class fastclass.World
---@field _entities table<any, fastclass.Entity>
---@field _blanks table[]
---@field _created integer
---@field _kinds table<table, fastclass.Kind>
---@field _updaters fastclass.Updaters
---@field _phases table<string, fastclass.Roster[]> a list is replaced, never changed, as it may be running
---@field _systems table<table, { roster: fastclass.Roster, types: table[], phase: string }>
local World = {}

---@param world any
---@param method string
---@param problem? string|false
local function check(world, method, problem)
  if type(world) ~= "table" or not rawget(world, "_entities") then
    problem = ("call it with a colon, as world:%s(...)"):format(method)
  end
  if problem then
    error(method .. ": " .. problem, 3)
  end
end

---@param id any
---@return fastclass.Entity?
function World:GetEntity(id)
  if type(self) ~= "table" or not self._entities then
    check(self, "GetEntity")
  end
  return self._entities[id]
end

---Finishes even if hooks fail.
---@param entity fastclass.Entity
---@param has_started boolean whether it is owed its script's hooks
---@return boolean succeeded
---@return any problem the first error
local function dismantle(entity, has_started)
  entity.world._entities[entity._key], entity._kinds = nil, false
  local succeeded, first_problem = true, nil
  if has_started and getmetatable(entity) ~= PLAIN_ENTITY then
    succeeded, first_problem = pcall(lifecycle.destroy, entity)
  end
  local attached = entity._attached
  while attached[1] do
    local length = #attached
    local detached, problem = pcall(Entity.RemoveComponent, entity, attached[length - 1])
    if not detached and succeeded then
      succeeded, first_problem = false, problem
    end
    if #attached == length then
      -- Only a full stack fails so early, and it would do so for ever.
      break
    end
  end
  entity.world = false
  return succeeded, first_problem
end

---@param world fastclass.World
---@param entity table
---@param id any
local function enter(world, entity, id)
  local entities, serial = world._entities, world._created + 1
  while id == nil and entities[serial] do
    serial = serial + 1
  end
  id = id or serial
  entity.id, entity._key, entity._serial, entity.world = id, id, serial, world
  entity._kinds, entities[id], world._created = world._kinds, entity, serial
end

---@param script table
---@return table
local function methods_before(script)
  local methods = {}
  for name, method in pairs(Entity) do
    methods[name] = method
  end
  return setmetatable(methods, { __index = script })
end

local spawn = lifecycle.spawner(methods_before, function(entity, attempt)
  entity._first, entity._attached = blanks.new_books()
  enter(attempt.world, entity, attempt.id)
  attempt.entity = entity
end)

---@param script? table
---@param options? table as for `template.spawn`
---@return fastclass.Entity
---@return string[]? skipped
function World:CreateEntity(script, options)
  if not (self and self._entities) or (script == nil and options ~= nil) then
    check(self, "CreateEntity", "options need a script; for none, pass {}")
  elseif script == nil then
    local entity = blanks.take(self._blanks, self._created)
    enter(self, setmetatable(entity, PLAIN_ENTITY), nil)
    return entity
  end

  local id = type(options) == "table" and options.id or nil
  if id ~= id or self._entities[id] then
    check(
      self,
      "CreateEntity",
      ("the id %s is taken or unusable; leave it out to get a new one"):format(tostring(id))
    )
  end
  local attempt = { world = self, id = id }
  local spawned, entity_or_problem, skipped = pcall(spawn, script, options, attempt)
  if spawned then
    return entity_or_problem, skipped
  elseif attempt.entity and attempt.entity._kinds then
    -- The caller never gets this entity, so could not remove it.
    dismantle(attempt.entity, false)
  end
  error(entity_or_problem, 0)
end

---@param entity fastclass.Entity
function World:RemoveEntity(entity)
  if type(entity) ~= "table" or not rawget(entity, "_first") then
    check(self, "RemoveEntity", "expected an entity; for an id, pass world:GetEntity(id)")
  elseif not entity.world then
    check(self, "RemoveEntity", "this entity has been removed; ask entity:IsValid() first")
  elseif entity.world ~= self then
    check(self, "RemoveEntity", "this entity is of another world; call entity.world:RemoveEntity(entity)")
  elseif entity._kinds then
    local succeeded, problem = dismantle(entity, true)
    if not succeeded then
      error(problem, 0)
    end
  end
end

---@param list? any[]
---@param left_out? any
---@return any[]
local function copy_of(list, left_out)
  local copy = {}
  for _, item in ipairs(list or {}) do
    copy[#copy + 1] = item ~= left_out and item or nil
  end
  return copy
end

---@param types any
---@return string? problem
local function why_not_types(types)
  if type(types) ~= "table" or not kinds.why_not_a_class(types) then
    return "list the component classes in a table: AddSystem({ Position, Velocity }, action)"
  end
  local count, seen = 0, {}
  for _ in pairs(types) do
    count = count + 1
    local problem = kinds.why_not_a_class(types[count]) or seen[types[count]]
    if problem then
      return ("type %d: %s"):format(count, problem)
    end
    seen[types[count]] = "it is listed twice"
  end
  return (count == 0 or count > MAX_TYPES) and ("list from 1 to %d component classes"):format(MAX_TYPES)
    or nil
end

---@param types table[]
---@param action function
---@param phase? string
---@return table system
function World:AddSystem(types, action, phase)
  phase = phase or UPDATE
  check(self, "AddSystem", why_not_types(types))
  check(
    self,
    "AddSystem",
    type(action) ~= "function" and "pass a function(dt, components...) after the types"
  )
  check(self, "AddSystem", type(phase) ~= "string" and 'name the phase with a string, such as "draw"')

  local roster, system, by_age = new_roster(types, action), {}, {}
  for _, entity in pairs(self._entities) do
    by_age[#by_age + 1] = entity
  end
  table.sort(by_age, function(a, b)
    return a._serial < b._serial
  end)
  for _, entity in ipairs(by_age) do
    roster.put(entity._first)
  end
  for _, Type in ipairs(types) do
    kinds.add_roster(kinds.get(self._kinds, Type), roster)
  end
  self._phases[phase] = copy_of(self._phases[phase])
  table.insert(self._phases[phase], roster)
  self._systems[system] = { roster = roster, types = copy_of(types), phase = phase }
  return system
end

---@param system table
function World:RemoveSystem(system)
  local entry = self._systems and self._systems[system]
  check(self, "RemoveSystem", not entry and "pass what this world's AddSystem returned, once")
  local roster = entry.roster
  for _, Type in ipairs(entry.types) do
    kinds.remove_roster(self._kinds[Type], roster)
  end
  roster.clear()
  for _, entity in pairs(self._entities) do
    entity._first[roster] = nil
  end
  self._phases[entry.phase], self._systems[system] = copy_of(self._phases[entry.phase], roster), nil
end

---@param phase string
---@param argument? any
function World:Run(phase, argument)
  local rosters = self._phases and self._phases[phase]
  if not rosters then
    check(self, "Run", type(phase) ~= "string" and 'name a phase that AddSystem was given, such as "draw"')
    return
  end
  for position = 1, #rosters do
    rosters[position].run(argument)
  end
end

---@param dt any
function World:Update(dt)
  if type(self) ~= "table" or not self._updaters then
    check(self, "Update")
  end
  self._updaters:run(dt)
  World.Run(self, UPDATE, dt)
end

return World
