-- The methods of entities: attaching, finding and detaching components.
--
-- Hooks run only when the books are in order, so an error or a further change in one is safe.
local books_of = require("ecs.books")
local cascade = require("support.cascade")
local events = require("ecs.events")
local host = require("support.host")
local kinds = require("ecs.kinds")
local removal = require("ecs.removal")

local error, rawequal, rawget, table, type = host.error, host.rawequal, host.rawget, host.table, host.type
local SERIAL, detach = books_of.SERIAL, removal.detach

---@class fastclass.Entity
---@field id any
---@field world fastclass.World|false false once it has been removed
---@field _kinds table<table, fastclass.Kind>|false its world's; false from the start of its removal
---@field _books table
local Entity = { __name = "Entity" }

---Raises unless a method may go on.
---@param entity any
---@param method string
---@param problem? string
---@param needs_life? boolean whether it is also refused during the entity's removal
local function check(entity, method, problem, needs_life)
  if type(entity) ~= "table" or not rawget(entity, "_books") then
    problem = ("call it with a colon, as entity:%s(...)"):format(method)
  elseif not entity.world or needs_life and not entity._kinds then
    problem = "this entity has been removed; ask entity:IsValid() first"
  end
  if problem then
    error(method .. ": " .. problem, 3)
  end
end

---@return boolean
function Entity:IsValid()
  return self._kinds ~= false
end

---@param component table
---@param entity fastclass.Entity
local function wake(component, entity)
  -- A query's callback may have removed it again.
  if not rawequal(component.entity, entity) then
    return
  elseif component.native_twin then
    component.native_twin:Attach(component)
  elseif component.Awake then
    component:Awake()
  end
end

---@type fastclass.Step
local function announce_and_wake(component, entity, steps)
  cascade.push(steps, wake, component, entity)
  cascade.push(steps, events.deliver, entity.world._events)
end

---@param kind fastclass.Kind
---@param component table
---@return fastclass.Attachment
local function attachment_for(kind, component)
  kind.spare_attachments = kind.spare_attachments or {}
  local attachment = table.remove(kind.spare_attachments --[[@as table]])
    or { type = kind.type, kind = kind, is_plain = false }
  attachment.component = component
  return attachment
end

---@param Type table
---@param ... any for its constructor
---@return table
function Entity:AddComponent(Type, ...)
  local known = self._kinds
  local kind = known and known[Type]
  if not kind then
    check(self, "AddComponent", kinds.why_not_a_class(Type), true)
    kind = kinds.get(known --[[@as table]], Type)
  end
  local books = self._books
  if books[Type] and Type.unique then
    return books[Type]
  end

  local pooled, component = kind.pooled, nil
  if pooled > 0 then
    local pool = kind.pool
    component = pool[pooled]
    pool[pooled], kind.pooled = false, pooled - 1
  end
  if component and kind.renew(component, Type) then
    local constructor = Type[kind.constructor_key]
    if constructor then
      constructor(component, ...)
    end
  elseif kind.factory_key then
    component = Type[kind.factory_key](...)
  else
    component = Type(...)
  end
  ---@cast component table
  component.entity = self
  local twin = component.native_twin
  local updated = twin or component.Update and component

  -- The constructor, or a setter, may have changed the entity.
  if not self._kinds then
    component.entity = false
    check(self, "AddComponent", nil, true)
  elseif not books[Type] then
    books[#books + 1] = kind
    books[Type] = component
    local put = kind.put
    if put then
      put(books, self)
    end
  elseif Type.unique then
    component.entity = false
    return books[Type]
  else
    books[#books + 1] = attachment_for(kind, component)
  end
  if updated then
    kind.has_updated, kind.is_plain = true, false
    self.world._updaters:add(component, updated)
  end

  if kind.is_watched and self.world._events.last > 0 then
    cascade.run(announce_and_wake, component, self)
  elseif twin then
    twin:Attach(component)
  elseif component.Awake then
    component:Awake()
  end
  return component
end

---@param Type table
---@return table?
function Entity:GetComponent(Type)
  local known = self._kinds
  if not (known and known[Type]) then
    check(self, "GetComponent", kinds.why_not_a_class(Type))
    if known then
      kinds.get(known, Type)
    end
  end
  return self._books[Type] or nil
end

---@param Type table
---@return table[]
function Entity:GetComponents(Type)
  -- A plain table is not a class, but may be the parent of one.
  check(self, "GetComponents", type(Type) ~= "table" and kinds.why_not_a_class(Type) or nil)
  return books_of.components(self._books, Type)
end

---@param entity any
---@param value any
---@return string? problem nil if there is just nothing to remove
local function why_not_attached(entity, value)
  if type(value) == "string" then
    return "pass the component or its class, not its name"
  elseif type(value) ~= "table" and type(value) ~= "userdata" then
    return "expected a component, got " .. type(value)
  elseif not kinds.why_not_a_class(value) or value.entity == false or rawequal(value.entity, entity) then
    return nil
  end
  return value.entity and "it is attached to another entity; call component.entity:RemoveComponent(component)"
    or "it has never been attached"
end

---@param component table or its class, for the first of exactly that class
function Entity:RemoveComponent(component)
  local books = self._books
  local last = books and #books or 0
  local position, attachment = last, last > SERIAL and books[last]
  while attachment and not rawequal(attachment.component or books[attachment.type], component) do
    position = position - 1
    attachment = position > SERIAL and books[position]
  end
  if attachment then
    return detach(self, books, position, component, position == last and attachment.is_plain and attachment)
  elseif books and type(component) == "table" and books[component] then
    return Entity.RemoveComponent(self, books[component])
  end
  local problem = why_not_attached(self, component)
  if problem or not books then
    check(self, "RemoveComponent", problem)
  end
end

return Entity
