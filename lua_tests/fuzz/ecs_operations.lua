-- What a random program does with a world, in the form of class_operations.lua. Hooks and systems do
-- the same things, and fail.
local fastclass = require("fastclass")
local cocos, legacy = require("fastclass.cocos"), require("fastclass.cocos.legacy")

local operations, changes = {}, {}

local function meddle(m)
  if m:one_in(40) then
    error({ stamp = "raised" })
  elseif m.depth < 3 and m:one_in(5) then
    m.depth = m.depth + 1
    m:pick(changes)(m)
    m.depth = m.depth - 1
  end
end

local function define_types(m)
  local function construct(self, serial)
    -- A reused component would show these.
    m:note(self.serial, self.scar, self.level, self.entity)
    self.serial = serial
  end
  local function on_level(_, new, old)
    m:note("level", new, old)
  end
  local Base = fastclass(construct)
  local Modern, Legacy = cocos.class("Modern"), legacy.class("Legacy")
  Modern.ctor, Legacy.ctor = construct, construct
  local types = {
    Base,
    fastclass(Base, construct),
    fastclass(Base, construct, { level = on_level }),
    Modern,
    cocos.class("Mixed", cocos.class("Other"), Modern),
    Legacy,
    legacy.class("Heir", Legacy),
  }
  for _, Type in ipairs(types) do
    Type.unique, Type.pool_limit = m:one_in(4), m:one_in(3) and 1 or nil
    Type.__eq = m:one_in(3) and function()
      return true
    end or nil
    for _, hook in ipairs({ "Awake", "Update", "OnDetach", "Reset" }) do
      Type[hook] = m:one_in(2)
          and function(self, ...)
            m:note(hook, self.serial, self.entity and self.entity.id, ...)
            meddle(m)
          end
        or nil
    end
  end
  return types
end

local function create_entity(m)
  local entity = m.world:CreateEntity()
  local evicted = m:keep(m.objects, entity)
  if evicted and evicted:IsValid() then
    m.world:RemoveEntity(evicted)
  end
  return entity
end

-- Now and then, one that has been removed.
local function some_entity(m)
  local entity = m:pick(m.objects)
  return (entity:IsValid() or m:one_in(4)) and entity or create_entity(m)
end

local function some_component(m, entity)
  return m:pick(entity:GetComponents(m:pick(m.types)))
end

local function operation(weight, action, is_change)
  operations[#operations + 1] = {
    weight,
    function(m)
      if not m.world then
        m.world, m.types, m.systems, m.serial = m.api.World(), define_types(m), {}, 0
        create_entity(m)
      end
      return action(m)
    end,
  }
  changes[#changes + 1] = is_change and action or nil
end

operation(2, create_entity, true)

operation(1, function(m)
  m.world:RemoveEntity(some_entity(m))
end, true)

operation(30, function(m)
  m.serial = m.serial + 1
  some_entity(m):AddComponent(m:pick(m.types), m.serial)
end, true)

operation(16, function(m)
  local entity = some_entity(m)
  local component = some_component(m, entity)
  if component then
    local is_pooled = component.Reset
    entity:RemoveComponent(component)
    if not is_pooled and m:one_in(8) then
      entity:RemoveComponent(component)
    end
  end
end, true)

operation(8, function(m)
  local component = some_component(m, some_entity(m))
  if component then
    component.scar, component.level = true, m:random(9)
    if rawget(component, "_") and m:one_in(3) then
      fastclass[m:pick({ "makereadonly", "removesetter" })](component, m:pick({ "scar", "level" }))
    end
  end
end, true)

operation(2, function(m)
  local types, first, name = {}, m:random(#m.types), m:random(1000)
  for position = 1, m:pick({ 1, 1, 2, 2, 3 }) do
    types[position] = m.types[(first + position * 2) % #m.types + 1]
  end
  local evicted = m:keep(
    m.systems,
    m.world:AddSystem(types, function(argument, ...)
      for _, component in ipairs({ ... }) do
        m:note(name, argument, component.serial, component.entity.id)
      end
      if m.in_coroutine and m:one_in(8) then
        coroutine.yield()
      end
      meddle(m)
    end, m:one_in(3) and "draw" or nil)
  )
  if evicted then
    m.world:RemoveSystem(evicted)
  end
end, true)

operation(1, function(m)
  m.world:RemoveSystem(m:pick(m.systems))
end, true)

operation(6, function(m)
  m.world:Update(m:random(9))
end)

operation(2, function(m)
  m.world:Run("draw", m:random(9))
end)

operation(12, function(m)
  local entity, Type = some_entity(m), m:pick(m.types)
  m:note(entity:IsValid(), m.world:GetEntity(entity.id), (entity:GetComponent(Type) or {}).serial)
  for _, component in ipairs(entity:GetComponents(Type)) do
    m:note(component.serial, component.scar, component.level, component.entity)
  end
end, true)

return operations
