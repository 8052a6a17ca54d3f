-- fastclass.ecs as docs/ecs.md describes it, done naively: lists that are searched, and no pools.
local unpack = require("lua_tests.support.helpers").unpack

local World, Entity = {}, {}

local function filtered(list, wanted)
  local kept = {}
  for _, item in ipairs(list) do
    kept[#kept + 1] = wanted(item) and item or nil
  end
  return kept
end

local function without(list, unwanted)
  return filtered(list, function(item)
    return not rawequal(item, unwanted)
  end)
end

local function contains(list, item)
  return #without(list, item) < #list
end

local function components_for(system, entity)
  local components = {}
  for position, Type in ipairs(system.types) do
    components[position] = entity:GetComponent(Type)
    if not components[position] then
      return nil
    end
  end
  return components
end

-- An entity that comes to match a system gets a new ticket, at the end of that system's queue.
local function review(entity)
  for _, system in ipairs(entity.world.systems) do
    local ticket = filtered(system.queue, function(item)
      return item.entity == entity
    end)[1]
    if not components_for(system, entity) then
      system.queue = without(system.queue, ticket)
    elseif not ticket then
      system.queue = { unpack(system.queue) }
      table.insert(system.queue, { entity = entity })
    end
  end
end

local function descends(Type, ancestor)
  for _, parent in ipairs(rawget(Type, "__supers") or { rawget(Type, "_base") or rawget(Type, "super") }) do
    if descends(parent, ancestor) then
      return true
    end
  end
  return Type == ancestor
end

function Entity:IsValid()
  return self.is_valid
end

function Entity:GetComponent(Type)
  assert(self.world)
  for _, link in ipairs(self.links) do
    if link.Type == Type then
      return link.component
    end
  end
  return nil
end

function Entity:GetComponents(Type)
  assert(self.world)
  local found = {}
  for _, link in ipairs(self.links) do
    found[#found + 1] = descends(link.Type, Type) and link.component or nil
  end
  return found
end

function Entity:AddComponent(Type, ...)
  assert(self.is_valid)
  if Type.unique and self:GetComponent(Type) then
    return self:GetComponent(Type)
  end
  local component = (rawget(Type, "new") or Type)(...)
  local link = { component = component, Type = Type }
  component.entity = self
  table.insert(self.links, link)
  self.world.updated[#self.world.updated + 1] = component.Update and link
  review(self)
  if component.Awake then
    component:Awake()
  end
  return component
end

function Entity:RemoveComponent(component)
  local link = assert(filtered(self.links, function(item)
    return rawequal(item.component, component)
  end)[1])
  self.links, self.world.updated = without(self.links, link), without(self.world.updated, link)
  review(self)
  if component.OnDetach then
    component:OnDetach()
  end
  component.entity = false
  if component.Reset then
    component:Reset()
  end
end

function World:CreateEntity()
  self.created = self.created + 1
  local entity = { id = self.created, world = self, links = {}, is_valid = true }
  table.insert(self.entities, setmetatable(entity, { __index = Entity }))
  return entity
end

function World:GetEntity(id)
  return filtered(self.entities, function(entity)
    return entity.id == id
  end)[1]
end

function World:RemoveEntity(entity)
  assert(entity.world == self)
  if not entity.is_valid then
    return
  end
  entity.is_valid, self.entities = false, without(self.entities, entity)
  local problems = {}
  while entity.links[1] do
    problems[#problems + 1] =
      select(2, pcall(entity.RemoveComponent, entity, entity.links[#entity.links].component))
  end
  entity.world = false
  if problems[1] then
    error(problems[1], 0)
  end
end

function World:AddSystem(types, action, phase)
  local system = { types = types, action = action, phase = phase or "update", queue = {} }
  table.insert(self.systems, system)
  for _, entity in ipairs(self.entities) do
    review(entity)
  end
  return system
end

function World:RemoveSystem(system)
  assert(contains(self.systems, system))
  self.systems, system.queue = without(self.systems, system), {}
end

function World:Run(phase, argument)
  for _, system in ipairs({ unpack(self.systems) }) do
    for _, ticket in ipairs(system.phase == phase and system.queue or {}) do
      if contains(system.queue, ticket) then
        system.action(argument, unpack(components_for(system, ticket.entity)))
      end
    end
  end
end

function World:Update(dt)
  for _, link in ipairs({ unpack(self.updated) }) do
    if contains(self.updated, link) then
      link.component:Update(dt)
    end
  end
  self:Run("update", dt)
end

return {
  World = function()
    return setmetatable({ created = 0, entities = {}, systems = {}, updated = {} }, { __index = World })
  end,
}
