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

-- A ticket is one stay of an entity in a query.
local function announce_added(due, query, ticket, callbacks)
  for _, callback in ipairs(callbacks) do
    table.insert(due, function()
      if
        contains(query.world.queries, query)
        and ticket_of(query, ticket.entity)
        and ticket_of(query, ticket.entity).stay == ticket.stay
      then
        ticket.stay.is_announced = true
        callback(ticket.entity, unpack(ticket.components))
      end
    end)
  end
end

local function announce_removed(due, query, ticket)
  local components = ticket.components
  for _, callback in ipairs((ticket.stay.is_announced or not query.on_added[1]) and query.on_removed or {}) do
    table.insert(due, function()
      return contains(query.world.queries, query) and callback(ticket.entity, unpack(components))
    end)
  end
end

-- An entity that comes to match a query gets a new ticket, at the end of that query's queue. Returns the callbacks that are due.
local function review(entity, only)
  local due, later = {}, {}
  for _, query in ipairs(only and { only } or entity.world.queries) do
    local ticket, components =
      ticket_of(query, entity), entity.is_valid and components_for(query.filter, entity)
    if ticket and not components then
      query.queue = without(query.queue, ticket)
      announce_removed(due, query, ticket)
    elseif components and not ticket then
      query.queue = { unpack(query.queue) }
      table.insert(query.queue, { entity = entity, components = components, stay = {} })
      announce_added(
        due,
        query,
        { entity = entity, components = components, stay = query.queue[#query.queue].stay },
        query.on_added
      )
    elseif
      ticket
      and filtered(components, function(component)
        return not contains(ticket.components, component)
      end)[1]
    then
      announce_removed(due, query, ticket)
      ticket.components, ticket.stay = components, {}
      announce_added(
        later,
        query,
        { entity = entity, components = components, stay = ticket.stay },
        query.on_added
      )
    end
  end
  for _, callback in ipairs(later) do
    table.insert(due, callback)
  end
  return due
end

-- Runs the callbacks and then the actions, and then raises the first error.
local function finish(due, ...)
  local actions, problems = { ... }, {}
  while due[1] or actions[1] do
    local succeeded, problem = pcall(table.remove(due, 1) or table.remove(actions, 1))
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
  local link = { component = component, Type = Type, is_asleep = component.Awake ~= nil }
  component.entity = entity
  table.insert(entity.links, link)
  entity.world.updated[#entity.world.updated + 1] = component.Update and link
  return function()
    if entity.is_valid and contains(entity.links, link) then
      link.is_asleep = false
      hook(component, "Awake")()
    end
  end
end

function Entity:AddComponent(Type, ...)
  local present = self:GetComponent(Type)
  if Type.unique and present then
    return present
  end
  assert(not present or Type.multiple or not self.is_valid)
  local component = (rawget(Type, "new") or Type)(...)
  if self.is_valid then
    local wake = link_to(self, component, Type)
    finish(review(self), wake)
  end
  return component
end

function Entity:SetComponent(component)
  assert(self.world)
  local Type, removals = rawget(component, "class") or getmetatable(component), {}
  for _, link in ipairs(self.is_valid and self.links or {}) do
    if link.Type == Type then
      table.insert(removals, 1, function()
        self:RemoveComponent(link.component)
      end)
    end
  end
  local succeeded, problem = pcall(finish, removals)
  local is_refused = self.is_valid and self:GetComponent(Type) and (Type.unique or not Type.multiple)
  if self.is_valid and not is_refused then
    local wake = link_to(self, component, Type)
    finish(review(self), wake)
  end
  if not succeeded then
    error(problem, 0)
  end
  assert(not is_refused)
end

function Entity:Destroy()
  if self.is_valid then
    self.world:Defer(self.world.RemoveEntity, self.world, self)
  end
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
  finish(review(self), hook(link.is_asleep and {} or component, "OnDetach"), function()
    component.entity = false
    hook(link.Type.pool_limit and component or {}, "Reset")()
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
  finish(review(entity))
  return entity
end

function World:Spawn(...)
  local components, types, wakes = { ... }, {}, {}
  for position, component in ipairs(components) do
    local Type = rawget(component, "class") or getmetatable(component)
    assert(not (component.entity or (Type.unique or not Type.multiple) and contains(types, Type)))
    assert(#without(components, component) == #components - 1)
    types[position] = Type
  end
  local entity = new_entity(self)
  for position, component in ipairs(components) do
    wakes[position] = link_to(entity, component, types[position])
  end
  local succeeded, problem = pcall(finish, review(entity), unpack(wakes))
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
  local problems = { select(2, pcall(finish, review(entity))) }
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
    local entities = self:Entities()
    for position = #entities, 1, -1 do
      problems[#problems + 1] = select(2, pcall(self.RemoveEntity, self, entities[position]))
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
  local due = {}
  table.insert(self.on_added, callback)
  for _, ticket in ipairs(self.queue) do
    announce_added(
      due,
      self,
      { entity = ticket.entity, components = ticket.components, stay = ticket.stay },
      { callback }
    )
  end
  finish(due)
end

function Query:OnRemoved(callback)
  table.insert(self.on_removed, callback)
end

function Query:First()
  return self:Each()()
end

function World:LastId()
  return self.highest_id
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

local function run_systems(self, phase, ...)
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
end

local function run_deferred(world)
  local problems = {}
  while world.deferred[1] do
    local call = table.remove(world.deferred, 1)
    local succeeded, problem = pcall(call[1], unpack(call, 3, call[2] + 2))
    problems[#problems + 1] = not succeeded and problem or nil
  end
  if problems[1] then
    error(problems[1], 0)
  end
end

local function run_frame(world, body, ...)
  if world.has_raised then
    world.has_raised = false
    run_deferred(world)
  end
  world.has_raised = true
  body(world, ...)
  world.has_raised = false
  run_deferred(world)
end

function World:Run(phase, ...)
  if phase == "inner" then
    return run_systems(self, phase, ...)
  end
  run_frame(self, run_systems, phase, ...)
end

function World:Update(dt)
  run_frame(self, function()
    for _, link in ipairs({ unpack(self.updated) }) do
      if contains(self.updated, link) and link.component.Update then
        link.component:Update(dt)
      end
    end
    run_systems(self, "update", dt)
  end)
end

return {
  World = function()
    return setmetatable(
      { highest_id = 0, entities = {}, systems = {}, queries = {}, updated = {}, deferred = {} },
      { __index = World }
    )
  end,
}
