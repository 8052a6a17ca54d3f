-- The methods of entities: attaching, finding and detaching components.
--
-- Hooks run only when the books are in order, so an error or a further change in one is safe.
local host = require("support.host")
local kinds = require("ecs.kinds")

local error, pcall, rawequal, rawget, type = host.error, host.pcall, host.rawequal, host.rawget, host.type

local DEFAULT_POOL_LIMIT = 1024

---@class fastclass.Entity
---@field id any
---@field world fastclass.World|false false once it has been removed
---@field _key any the id under which its world has it
---@field _serial integer its place in the order of creation
---@field _kinds table<table, fastclass.Kind>|false its world's; false from the start of its removal
---@field _first table<table, any> each type's first component and each roster's row, or false
---@field _attached table each component and then its kind, in the order added
local Entity = {}

---Raises unless a method may go on.
---@param entity any
---@param method string
---@param problem? string
---@param needs_life? boolean whether it is also refused during the entity's removal
local function check(entity, method, problem, needs_life)
  if type(entity) ~= "table" or not rawget(entity, "_first") then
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
  local first = self._first
  if first[Type] and Type.unique then
    return first[Type]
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
    check(self, "AddComponent", nil, true)
  elseif not first[Type] then
    first[Type] = component
    local put = kind.put
    if put then
      put(first)
    end
  elseif Type.unique then
    component.entity = false
    return first[Type]
  else
    kind.has_repeated = true
  end
  local attached = self._attached
  local length = #attached
  attached[length + 1] = component
  attached[length + 2] = kind
  if updated then
    kind.has_updated = true
    self.world._updaters:add(component, updated)
  end

  if twin then
    twin:Attach(component)
  elseif component.Awake then
    component:Awake()
  end
  return component
end

---@param Type table
---@return table?
function Entity:GetComponent(Type)
  local first = self._first
  local component = first and first[Type]
  if component then
    return component
  end
  local known = self._kinds
  if not (known and known[Type]) then
    check(self, "GetComponent", kinds.why_not_a_class(Type))
    if known then
      kinds.get(known, Type)
    end
  end
  return nil
end

---@param Type table
---@return table[]
function Entity:GetComponents(Type)
  -- A plain table is not a class, but may be the parent of one.
  check(self, "GetComponents", type(Type) ~= "table" and kinds.why_not_a_class(Type) or nil)
  local attached, found = self._attached, {}
  for position = 1, #attached, 2 do
    if attached[position + 1].ancestors[Type] then
      found[#found + 1] = attached[position]
    end
  end
  return found
end

---@param component table
---@param twin table|userdata
local function detach_with_twin(component, twin)
  local succeeded, problem = true, nil
  if component.OnDetach then
    succeeded, problem = pcall(component.OnDetach, component)
  end
  twin --[[@as table]]:Detach()
  if not succeeded then
    error(problem, 0)
  end
end

---@param entity any
---@param component any
---@return string
local function why_not_attached(entity, component)
  if not kinds.why_not_a_class(component) or type(component) == "string" then
    return "pass the component, which entity:GetComponent(Type) gives"
  elseif type(component) ~= "table" and type(component) ~= "userdata" then
    return "expected a component, got " .. type(component)
  elseif type(component) == "table" and component.entity and component.entity ~= entity then
    return "it is attached to another entity; call component.entity:RemoveComponent(component)"
  end
  return "it is not attached to this entity, or was removed already; test component.entity first"
end

---@param component table
function Entity:RemoveComponent(component)
  local attached = self._attached
  local last = attached and #attached - 1 or -1
  local position = last
  while position > 0 and not rawequal(attached[position], component) do
    position = position - 2
  end
  if position < 0 then
    check(self, "RemoveComponent", why_not_attached(self, component))
  end

  ---@type fastclass.Kind
  local kind = attached[position + 1]
  local successor = false
  while position < last do
    local later, its_kind = attached[position + 2], attached[position + 3]
    attached[position], attached[position + 1], position = later, its_kind, position + 2
    successor = successor or its_kind == kind and later
  end
  attached[last + 1] = nil
  attached[last] = nil

  local Type, first = kind.type, self._first
  if not kind.has_repeated or rawequal(first[Type], component) then
    first[Type] = successor
    local tell_rosters = successor and kind.put or kind.drop
    if tell_rosters then
      tell_rosters(first)
    end
  end
  if kind.has_updated then
    self.world._updaters:remove(component)
  end

  if component.native_twin then
    detach_with_twin(component, component.native_twin)
  elseif component.OnDetach then
    component:OnDetach()
  end
  component.entity = false
  if Type.Reset then
    component:Reset()
    local pooled = kind.pooled + 1
    if kind.renew and pooled <= (Type.pool_limit or DEFAULT_POOL_LIMIT) then
      kind.pool[pooled] = component
      kind.pooled = pooled
    end
  end
end

return Entity
