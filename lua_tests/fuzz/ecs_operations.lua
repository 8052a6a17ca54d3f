-- What a random program does with a world, in the form of class_operations.lua. Hooks and systems do
-- the same things, and fail.
local fastclass = require("fastclass")
local cocos, legacy = require("fastclass.cocos"), require("fastclass.cocos.legacy")

local unpack = require("lua_tests.support.helpers").unpack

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

-- An `OnDetach` must follow an `Awake`, and an `OnRemoved` an `OnAdded` with the same components. An error here would be
-- the same for the model, so this ends the run.
local function expect_pair(m, key, is_opening)
  m.open[key] = (m.open[key] or 0) + (is_opening and 1 or -1)
  if m.open[key] < 0 then
    io.stderr:write("closed without having been opened: ", key, "\n")
    os.exit(1)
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
    Type.multiple = not m:one_in(3)
    Type.unique, Type.pool_limit = m:one_in(4), m:pick({ 0, 1, 5, false, false })
    Type.__eq = m:one_in(3) and function()
      return true
    end or nil
    for _, hook in ipairs({ "Awake", "Update", "OnDetach", "Reset" }) do
      Type[hook] = m:one_in(2)
          and function(self, ...)
            m:note(hook, self.serial, self.entity and self.entity.id, ...)
            if hook == "Awake" or hook == "OnDetach" and self.Awake then
              expect_pair(m, "component " .. self.serial, hook == "Awake")
            end
            meddle(m)
          end
        or nil
    end
  end
  return types
end

local function keep_entity(m, entity)
  local evicted = m:keep(m.objects, entity)
  if evicted and evicted:IsValid() then
    m.world:RemoveEntity(evicted)
  end
  return entity
end

local function create_entity(m)
  return keep_entity(m, m.world:CreateEntity())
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
        m.world, m.types, m.systems, m.queries, m.serial = m.api.World(), define_types(m), {}, {}, 0
        m.open = {}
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

operation(1, function(m)
  local id = m:pick(m.objects).id + m:random(5)
  if m:one_in(2) then
    m.world:ReserveIds(id)
  else
    m:note(keep_entity(m, m.world:CreateEntity(nil, { id = id })).id)
  end
end, true)

-- Now and then with a component that is attached already, or is listed twice.
operation(5, function(m)
  local components = {}
  for position = 1, m:random(4) - 1 do
    local Type = m:pick(m.types)
    m.serial = m.serial + 1
    components[position] = m:one_in(20) and (components[1] or some_component(m, some_entity(m)))
      or (rawget(Type, "new") or Type)(m.serial)
  end
  m:note(keep_entity(m, m.world:Spawn(unpack(components))).id)
end, true)

operation(3, function(m)
  m.world:Defer(function(...)
    m:note("deferred", ...)
    meddle(m)
  end, unpack({ m:random(1000), nil, false }, 1, m:random(4)))
end, true)

-- As a hot reload may.
operation(1, function(m)
  local Type = m:pick(m.types)
  if m:one_in(4) then
    Type.Update = nil
  end
  Type.pool_limit = m:pick({ 0, 1, 5, false })
end, true)

operation(30, function(m)
  m.serial = m.serial + 1
  some_entity(m):AddComponent(m:pick(m.types), m.serial)
end, true)

operation(4, function(m)
  local Type = m:pick(m.types)
  m.serial = m.serial + 1
  some_entity(m):SetComponent((rawget(Type, "new") or Type)(m.serial))
end, true)

operation(1, function(m)
  some_entity(m):Destroy()
  local first = m:pick(m.queries):First()
  m:note(m.world:LastId(), first and first.id)
end, true)

operation(16, function(m)
  local entity = some_entity(m)
  local component = some_component(m, entity)
  if component then
    entity:RemoveComponent(component)
    if m:one_in(4) then
      -- A pool must not hand it out before the next frame.
      m.serial = m.serial + 1
      some_entity(m):AddComponent(rawget(component, "class") or getmetatable(component), m.serial)
      m:note(component.serial, component.entity)
      entity:RemoveComponent(component)
      m.world:RemoveEntity(component.entity)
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

operation(3, function(m)
  some_entity(m):RemoveComponent(m:pick(m.types))
end, true)

local function random_filter(m)
  local first = m:random(#m.types)
  local function some_types(count)
    local types = {}
    for position = 1, count do
      first = first + 2
      types[position] = m.types[first % #m.types + 1]
    end
    return types
  end
  local filter = some_types(m:pick({ 0, 1, 1, 1, 2, 2, 3 }))
  filter.any = m:one_in(4) and some_types(2) or nil
  filter.without = (m:one_in(4) or not (filter[1] or filter.any)) and some_types(m:random(2)) or nil
  return filter
end

local function note_components(m, ...)
  for _, component in ipairs({ ... }) do
    m:note(component.serial, component.entity and component.entity.id)
  end
end

operation(2, function(m)
  local name, kind = m:random(1000), m:random(8)
  local selector = kind > 3 and random_filter(m) or kind > 1 and m:pick(m.queries) or nil
  local phase = m:pick({ "update", "update", "update", "draw", "inner" })
  local system = m.world:AddSystem(selector, function(...)
    for position = 1, select("#", ...) do
      local value = select(position, ...)
      m:note(name, type(value) == "table" and value.serial or value)
    end
    if m.in_coroutine and m:one_in(8) then
      coroutine.yield()
    end
    if phase ~= "inner" and m:one_in(12) then
      m.world:Run("inner")
    end
    meddle(m)
  end, phase)
  local evicted = m:keep(m.systems, system)
  if evicted then
    m.world:RemoveSystem(evicted)
  end
end, true)

operation(2, function(m)
  m.world[m:pick({ "PauseSystem", "ResumeSystem", "ResumeSystem" })](m.world, assert(m:pick(m.systems)))
end, true)

operation(1, function(m)
  local query, name = m.world:Query(random_filter(m)), m:random(1000)
  local has_on_added = false
  m.serial = m.serial + 1
  local prefix = "query " .. m.serial
  for _, method in ipairs({ "OnAdded", "OnRemoved" }) do
    if m:one_in(3) then
      has_on_added = has_on_added or method == "OnAdded"
      m:note(pcall(query[method], query, function(entity, ...)
        m:note(method, name, entity.id, query:Count())
        note_components(m, ...)
        local key = { prefix, entity.id }
        for position, component in ipairs({ ... }) do
          key[position + 2] = component.serial
        end
        if has_on_added then
          expect_pair(m, table.concat(key, " "), method == "OnAdded")
        end
        meddle(m)
      end) or false)
    end
  end
  query:SortBy(m:one_in(3) and function(a, b)
    return a.id % 3 > b.id % 3
  end or nil)
  local evicted = m:keep(m.queries, query)
  if evicted or m:one_in(3) then
    m.world:RemoveQuery(evicted or m:pick(m.queries))
  end
end, true)

-- A loop that stays open over other operations, and may be left unfinished.
operation(10, function(m)
  local query = m:pick(m.queries)
  m.iterator = (not m.iterator or m:one_in(6)) and query:Each() or m.iterator
  local function note_row(entity, ...)
    m:note(query:Count(), entity and entity.id)
    note_components(m, ...)
  end
  note_row(m.iterator())
end, true)

operation(1, function(m)
  if m:one_in(4) then
    m.world:Clear()
  end
  for _, entity in ipairs(m.world:Entities()) do
    m:note(entity.id)
    note_components(m, unpack(m.world:Components(entity)))
  end
end)

operation(1, function(m)
  m.world:RemoveSystem(assert(m:pick(m.systems)))
end, true)

local function run_frame(m, method, ...)
  m.has_failed_on_main = not m.in_coroutine
  m.world[method](m.world, ...)
  m.has_failed_on_main = false
end

operation(6, function(m)
  run_frame(m, "Update", m:random(9))
end)

operation(2, function(m)
  -- On Lua 5.1 a coroutine cannot see whether a frame of the main thread has failed, or is still going on.
  if not (m.has_failed_on_main and m.in_coroutine and _VERSION == "Lua 5.1") then
    run_frame(m, "Run", "draw", unpack({ m:random(9), nil, "third" }, 1, m:random(4) - 1))
  end
end)

operation(12, function(m)
  local entity, Type = some_entity(m), m:pick(m.types)
  m:note(entity:IsValid(), m.world:GetEntity(entity.id), (entity:GetComponent(Type) or {}).serial)
  for _, component in ipairs(entity:GetComponents(Type)) do
    m:note(component.serial, component.scar, component.level, component.entity)
  end
end, true)

return operations
