-- Detaching components and dismantling entities. The books are in order before any hook runs, and what
-- follows a hook is a step of a cascade, and so happens even if the hook fails.
local books_of = require("ecs.books")
local cascade = require("support.cascade")
local events = require("ecs.events")
local host = require("support.host")
local lifecycle = require("template.lifecycle")

local table = host.table
local CLOSED, SERIAL, recycle, push = books_of.CLOSED, books_of.SERIAL, books_of.recycle, cascade.push

local DEFAULT_POOL_LIMIT = 1024

local removal = {}

---Takes the component at that position out of the books and the rosters.
---@param entity fastclass.Entity
---@param books table
---@param position integer
---@param component table
---@return fastclass.Kind
local function unlink(entity, books, position, component)
  local attachment, last = books[position], #books
  local kind, successor = attachment.kind, nil
  while position < last do
    local later = books[position + 1]
    if not successor and attachment == kind and later.kind == kind then
      successor, later = later, kind
    end
    books[position], position = later, position + 1
  end
  books[last] = nil

  if attachment == kind then
    books[kind.type] = successor and successor.component or false
    local tell_rosters = successor and kind.put or kind.drop
    if tell_rosters then
      tell_rosters(books, entity)
    end
    attachment = successor
  end
  if attachment then
    attachment.component = false
    table.insert(kind.spare_attachments --[[@as table]], attachment)
  end
  if kind.has_updated then
    entity.world._updaters:remove(component)
  end
  return kind
end

---@param component table
---@param kind fastclass.Kind
local function release(component, kind)
  component.entity = false
  local Type = kind.type
  if Type.Reset then
    component:Reset()
    local pooled = kind.pooled + 1
    if kind.renew and pooled <= (Type.pool_limit or DEFAULT_POOL_LIMIT) then
      kind.pool[pooled] = component
      kind.pooled = pooled
    end
  end
end

---@param component table
---@param kind fastclass.Kind
---@param steps fastclass.Steps
local function run_hooks(component, kind, steps)
  push(steps, release, component, kind)
  if component.native_twin then
    push(steps, cascade.call_hook, component.native_twin, "Detach")
  end
  push(steps, cascade.call_hook, component, "OnDetach")
end

---@param entity fastclass.Entity
---@param component table
---@param kind fastclass.Kind
local function announce_and_run_hooks(entity, component, kind)
  cascade.run(function(due, _, steps)
    push(steps, run_hooks, component, kind)
    push(steps, events.deliver, due)
  end, entity.world._events)
end

---@param entity fastclass.Entity
---@param books table
---@param position integer
---@param component table
---@param kind fastclass.Kind|false its kind in the usual case: it is plain, and the last
function removal.detach(entity, books, position, component, kind)
  if kind then
    books[position], books[kind.type] = nil, false
    local drop = kind.drop
    if drop then
      drop(books, entity)
    end
  else
    kind = unlink(entity, books, position, component)
  end
  if kind.is_watched then
    announce_and_run_hooks(entity, component, kind)
  elseif component.OnDetach or component.native_twin then
    cascade.run(run_hooks, component, kind)
  else
    return release(component, kind)
  end
end

---@param entity fastclass.Entity
---@param steps fastclass.Steps
local function detach_the_rest(entity, _, steps)
  local books = entity._books
  local last = #books
  if last == SERIAL then
    entity.world, entity._books = false, CLOSED
    return
  end
  push(steps, detach_the_rest, entity)
  local component = books[last].component or books[books[last].type]
  push(steps, run_hooks, component, unlink(entity, books, last, component))
  push(steps, events.deliver, entity.world._events)
end

---@param entity fastclass.Entity
---@param has_script boolean
---@param steps fastclass.Steps
local function dismantle(entity, has_script, steps)
  push(steps, detach_the_rest, entity)
  if has_script then
    push(steps, lifecycle.shut_down, entity)
  end
  push(steps, events.deliver, entity.world._events)
end

---Most components have no hook, and then nothing can fail or come between.
---@param books table
---@param entity fastclass.Entity
---@return boolean is_done unless it met one that has
local function strip(books, entity)
  for position = #books, SERIAL + 1, -1 do
    local kind = books[position]
    local Type = kind.type
    local component = books[Type]
    if not kind.is_plain or component.OnDetach or component.native_twin or Type.Reset then
      return false
    end
    books[position], books[Type], component.entity = nil, false, false
    local drop = kind.drop
    if drop then
      drop(books, entity)
    end
  end
  return true
end

---@param world fastclass.World
---@param entity fastclass.Entity one that is valid
---@param has_script boolean whether it is owed its script's hooks
function removal.remove_entity(world, entity, has_script)
  local books, open_rosters = entity._books, world._open_rosters
  world._entities[books.id or books[SERIAL]], entity._kinds = nil, false
  if has_script or open_rosters[1] then
    for position = 1, #open_rosters do
      open_rosters[position].drop(books, entity)
    end
    return cascade.run(dismantle, entity, has_script)
  end

  if not strip(books, entity) then
    return cascade.run(dismantle, entity, false)
  end
  entity.world, entity._books = false, CLOSED
  recycle(world._spare_books, books)
end

return removal
