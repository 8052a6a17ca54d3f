-- fastclass.ecs as docs/ecs.md describes it, done naively: lists that are searched, and no pools.
-- It takes the phase "inner" for one that is run inside another, and no other.
local unpack = require("lua_tests.support.helpers").unpack

local World, Entity, Query = {}, {}, {}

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

local function has_any(entity, types)
  return filtered(types, function(Type)
    return entity:GetComponent(Type)
  end)[1] ~= nil
end

local function components_for(filter, entity)
  local components = {}
  for position, Type in ipairs(filter) do
    components[position] = entity:GetComponent(Type)
    if not components[position] then
      return nil
    end
  end
  return not has_any(entity, filter.without or {})
      and (not filter.any or has_any(entity, filter.any))
      and components
    or nil
end

local function ticket_of(query, entity)
  return filtered(query.queue, function(item)
    return item.entity == entity
  end)[1]
end

local function announce(query, callbacks, entity, components)
  for _, callback in ipairs(callbacks) do
    table.insert(query.world.due, function()
      return contains(query.world.queries, query) and callback(entity, unpack(components))
    end)
  end
end

-- An entity that comes to match a query gets a new ticket, at the end of that query's queue.
local function review(entity, only)
  for _, query in ipairs(only and { only } or entity.world.queries) do
    local ticket, components =
      ticket_of(query, entity), entity.is_valid and components_for(query.filter, entity)
    if ticket and not components then
      query.queue = without(query.queue, ticket)
      announce(query, query.on_removed, entity, ticket.components)
    elseif components and not ticket then
      query.queue = { unpack(query.queue) }
      table.insert(query.queue, { entity = entity, components = components })
      announce(query, query.on_added, entity, components)
    elseif ticket then
      ticket.components = components
    end
  end
end

-- Runs all the actions, and the world's callbacks before each, and then raises the first error.
local function finish(world, ...)
  local actions, problems = { ... }, {}
  while world.due[1] or actions[1] do
    local succeeded, problem = pcall(table.remove(world.due, 1) or table.remove(actions, 1))
    problems[#problems + 1] = not succeeded and problem or nil
  end
  if problems[1] then
    error(problems[1], 0)
  end
end

local function hook(component, name)
  return function()
    return component[name] and component[name](component)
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

local function link_to(entity, component, Type)
  local link = { component = component, Type = Type }
  component.entity = entity
  table.insert(entity.links, link)
  entity.world.updated[#entity.world.updated + 1] = component.Update and link
  return function()
    return component.entity == entity and hook(component, "Awake")()
  end
end

function Entity:AddComponent(Type, ...)
  assert(self.is_valid)
  if Type.unique and self:GetComponent(Type) then
    return self:GetComponent(Type)
  end
  local component = (rawget(Type, "new") or Type)(...)
  local wake = link_to(self, component, Type)
  review(self)
  finish(self.world, wake)
  return component
end

function Entity:RemoveComponent(wanted)
  local link = filtered(self.links, function(item)
    return rawequal(item.component, wanted) or rawequal(item.Type, wanted)
  end)[1]
  if not link then
    return
  end
  local component = link.component
  self.links, self.world.updated = without(self.links, link), without(self.world.updated, link)
  review(self)
  finish(self.world, hook(component, "OnDetach"), function()
    component.entity = false
    hook(component, "Reset")()
  end)
end

local function new_entity(world, id)
  assert(not (id and world:GetEntity(id)))
  world:ReserveIds(id or world.highest_id + 1)
  local entity = { id = id or world.highest_id, world = world, links = {}, is_valid = true }
  table.insert(world.entities, setmetatable(entity, { __index = Entity }))
  return entity
end

function World:ReserveIds(highest)
  self.highest_id = math.max(self.highest_id, highest)
end

function World:CreateEntity(_, options)
  local entity = new_entity(self, options and options.id)
  review(entity)
  finish(self)
  return entity
end

function World:Spawn(...)
  local components, types, wakes = { ... }, {}, {}
  for position, component in ipairs(components) do
    local Type = rawget(component, "class") or getmetatable(component)
    assert(not (component.entity or Type.unique and contains(types, Type)))
    assert(#without(components, component) == #components - 1)
    types[position] = Type
  end
  local entity = new_entity(self)
  for position, component in ipairs(components) do
    wakes[position] = link_to(entity, component, types[position])
  end
  review(entity)
  local succeeded, problem = pcall(finish, self, unpack(wakes))
  if not succeeded then
    pcall(self.RemoveEntity, self, entity)
    error(problem, 0)
  end
  return entity
end

function World:GetEntity(id)
  return filtered(self.entities, function(entity)
    return entity.id == id
  end)[1]
end

function World:RemoveEntity(entity)
  if not (entity and entity.is_valid) then
    return
  end
  entity.is_valid, self.entities = false, without(self.entities, entity)
  review(entity)
  local problems = { select(2, pcall(finish, self)) }
  while entity.links[1] do
    problems[#problems + 1] =
      select(2, pcall(entity.RemoveComponent, entity, entity.links[#entity.links].component))
  end
  entity.world = false
  if problems[1] then
    error(problems[1], 0)
  end
end

function World:Entities()
  return { unpack(self.entities) }
end

function World.Components(_, entity)
  local components = {}
  for position, link in ipairs(entity.links) do
    components[position] = link.component
  end
  return components
end

function World:Clear()
  local problems = {}
  while self.entities[1] do
    for _, entity in ipairs(self:Entities()) do
      problems[#problems + 1] = select(2, pcall(self.RemoveEntity, self, entity))
    end
  end
  if problems[1] then
    error(problems[1], 0)
  end
end

function World:Query(filter)
  local query = setmetatable(
    { world = self, filter = filter, queue = {}, on_added = {}, on_removed = {} },
    { __index = Query }
  )
  table.insert(self.queries, query)
  for _, entity in ipairs(self.entities) do
    review(entity, query)
  end
  return query
end

function World:RemoveQuery(query)
  self.queries, query.queue = without(self.queries, query), {}
end

function Query:Count()
  return #self.queue
end

function Query:OnAdded(callback)
  table.insert(self.on_added, callback)
end

function Query:OnRemoved(callback)
  table.insert(self.on_removed, callback)
end

function Query:SortBy(less)
  self.less = less
end

function Query:Each()
  local tickets = {}
  for _, ticket in ipairs(self.queue) do
    local place = #tickets + 1
    while self.less and place > 1 and self.less(ticket.entity, tickets[place - 1].entity) do
      place = place - 1
    end
    table.insert(tickets, place, ticket)
  end
  return function()
    while tickets[1] do
      local ticket = table.remove(tickets, 1)
      if contains(self.queue, ticket) then
        return ticket.entity, unpack(components_for(self.filter, ticket.entity))
      end
    end
  end
end

function World:AddSystem(selector, action, phase)
  local own_query = selector and not selector.queue and self:Query(selector)
  assert(not selector or contains(self.queries, own_query or selector))
  local system =
    { query = own_query or selector, own_query = own_query, action = action, phase = phase or "update" }
  table.insert(self.systems, system)
  return system
end

function World:RemoveSystem(system)
  self.systems = without(self.systems, system)
  self:RemoveQuery(system.own_query or {})
end

function World.PauseSystem(_, system)
  system.is_paused = true
end

function World.ResumeSystem(_, system)
  system.is_paused = false
end

function World:Defer(action, ...)
  table.insert(self.deferred, { action, select("#", ...), ... })
end

function World:Run(phase, ...)
  local count, arguments = math.max(select("#", ...), 1), { ... }
  for _, system in ipairs({ unpack(self.systems) }) do
    local function act(...)
      local all = { unpack(arguments, 1, count) }
      for position, component in ipairs({ ... }) do
        all[count + position] = component
      end
      system.action(unpack(all, 1, count + select("#", ...)))
      return true
    end
    local function call(entity, ...)
      return entity and contains(self.systems, system) and act(...)
    end
    if system.phase == phase and not system.is_paused and contains(self.systems, system) then
      local iterator = system.query and system.query:Each()
      local has_more = iterator or not act()
      while has_more do
        has_more = call(iterator())
      end
    end
  end
  while phase ~= "inner" and self.deferred[1] do
    local call = table.remove(self.deferred, 1)
    call[1](unpack(call, 3, call[2] + 2))
  end
end

function World:Update(dt)
  for _, link in ipairs({ unpack(self.updated) }) do
    if contains(self.updated, link) and link.component.Update then
      link.component:Update(dt)
    end
  end
  self:Run("update", dt)
end

return {
  World = function()
    return setmetatable(
      { highest_id = 0, entities = {}, systems = {}, queries = {}, due = {}, updated = {}, deferred = {} },
      { __index = World }
    )
  end,
}
