local h = require("lua_tests.support.helpers")
local Class, ecs = require("fastclass").Class, h.part("ecs")

local world, A, B, C, log

local function start()
  world, log = ecs.World(), {}
  local function named(self, name)
    self.name = name
  end
  A, B, C = Class(named), Class(named), Class(named)
end

local function spawn(name, ...)
  local entity = world:CreateEntity({}, { id = name })
  for _, Type in ipairs({ ... }) do
    Type.multiple = true
    entity:AddComponent(Type, name)
  end
  return entity
end

local function ids_of(query)
  local ids = {}
  for entity in query:Each() do
    ids[#ids + 1] = entity.id
  end
  return table.concat(ids, " ")
end

local function noting(prefix)
  return function(value)
    log[#log + 1] = prefix .. (type(value) == "table" and value.id or value or "")
  end
end

describe("a query", function()
  before_each(start)

  it("follows `without` and `any`, and passes on only the listed types", function()
    local query = world:Query({ A, without = { B } })
    local either, neither = world:Query({ any = { B, C } }), world:Query({ without = { B } })
    local a, ab = spawn("a", A), spawn("ab", A, B)
    spawn("c", C)
    assert.same({ "a", "ab c", "a c" }, { ids_of(query), ids_of(either), ids_of(neither) })
    ab:RemoveComponent(B)
    a:AddComponent(B)
    assert.same({ "ab", "c a", 2 }, { ids_of(query), ids_of(either), either:Count() })
    assert.same({ ab, ab:GetComponent(A) }, { query:Each()() })
  end)

  it("gives up to sixteen components of a type that few entities have", function()
    local types = {}
    for position = 1, 16 do
      types[position] = Class(h.nothing)
    end
    for id = 1, 300 do
      spawn(id, h.unpack(types, 1, id % 100 == 0 and 16 or 1))
    end
    local iterator = world:Query(types):Each()
    for id = 100, 300, 100 do
      local row = { iterator(nil, id) }
      assert.is_true(#row == 17 and row[1].id == id and row[17] == row[1]:GetComponent(types[16]))
    end
  end)

  it("keeps an open loop's place while the rows before it go", function()
    local query, entities = world:Query({ A }), {}
    for id = 1, 100 do
      entities[id] = spawn(id, A)
    end
    local iterator = query:Each()
    for _ = 1, 90 do
      world:RemoveEntity((iterator()))
    end
    world:RemoveEntity(entities[92])
    spawn("late", A)
    assert.same({ 91, 93 }, { iterator().id, iterator().id })
    assert.equal("91 93 94 95 96 97 98 99 100 late", ids_of(query))
  end)

  it("tells its callbacks when it happens, before Awake and OnDetach, until it is removed", function()
    local query = world:Query({ A, without = { B } }):OnAdded(noting("+")):OnRemoved(noting("-"))
    A.Awake, A.OnDetach = noting("awake"), noting("detach")
    A.id = ""
    local entity = spawn("e", A, B)
    world:RemoveEntity(entity)
    world:RemoveEntity(spawn("f", A))
    world:RemoveQuery(query)
    world:RemoveQuery(query)
    spawn("g", A)
    assert.equal("+e awake -e detach +f awake -f detach awake", table.concat(log, " "))
    assert.equal(0, query:Count())
  end)

  it("gives its callbacks the filter's components, however the entity comes and goes", function()
    local function noting_all(prefix)
      return function(entity, ...)
        assert.equal(2, select("#", ...))
        log[#log + 1] = prefix .. entity.id .. (...).name .. select(2, ...).name
      end
    end
    world:Query({ A, B }):OnAdded(noting_all("+")):OnRemoved(noting_all("-"))
    spawn("e", A, B):RemoveComponent(A)
    world:RemoveEntity(world:Spawn(B("b"), A("a")))
    spawn("f", B, A)
    world:Clear()
    assert.equal("+eee -eee +1ab -1ab +fff -fff", table.concat(log, " "))
  end)

  it("tells of a removed entity while it is whole", function()
    for _, Type in ipairs({ A, B }) do
      world:Query({ Type }):OnRemoved(function(entity)
        log[#log + 1] = (Type == A and "a" or "b") .. #world:Components(entity)
      end)
    end
    world:RemoveEntity(spawn("e", A, B))
    world:RemoveEntity(spawn("f", B, A))
    assert.equal("a2 b2 a2 b2", table.concat(log, " "))
  end)

  it("keeps equals in the order in which they came to match, whatever their earlier order", function()
    local query = world:Query({ A }):SortBy(function(a, b)
      return a.depth < b.depth
    end)
    for id = 1, 4 do
      spawn(id, A).depth = -id
    end
    assert.equal("4 3 2 1", ids_of(query))
    for entity in query:Each() do
      entity.depth = 0
    end
    world:GetEntity(2):RemoveComponent(A)
    world:GetEntity(2):AddComponent(A)
    assert.equal("1 3 4 2", ids_of(query))
    world:GetEntity(1).depth = 1
    assert.equal("1 3 4 2", ids_of(query:SortBy(nil)))
  end)

  it("sorts anew for each loop and each system, and keeps the order of equals", function()
    local query = world:Query({ A }):SortBy(function(a, b)
      return a.depth <= b.depth
    end)
    for id = 1, 5 do
      spawn(id, A).depth = id % 2
    end
    assert.equal("2 4 1 3 5", ids_of(query))
    world:GetEntity(5).depth = -1
    world:AddSystem(query, function(_, a)
      log[#log + 1] = a.name
    end)
    world:Update(0)
    assert.same({ 5, 2, 4, 1, 3 }, log)
  end)
end)

describe("a world", function()
  before_each(start)

  it("runs a system without a filter once, and a paused one not at all, each in its place", function()
    local first = world:AddSystem(nil, noting("first"))
    world:AddSystem({ A }, noting("each"))
    spawn("a", A)
    world:PauseSystem(first)
    world:Update(1)
    world:ResumeSystem(first)
    world:Update(2)
    assert.same({ "each1", "first2", "each2" }, log)
  end)

  it("lists its entities and their components, and clears them but keeps its systems", function()
    local second, first = spawn("z", B, A, B), world:CreateEntity()
    assert.same({ "z", first.id }, { world:Entities()[1].id, world:Entities()[2].id })
    local components = world:Components(second)
    assert.is_true(#components == 3 and B.is_instance(components[3]) and A.is_instance(components[2]))
    world:AddSystem({ C }, noting("each"))
    function A.OnDetach()
      spawn("loot", C)
    end
    world:Clear()
    assert.same({}, world:Entities())
    spawn("z", C)
    world:Update(1)
    assert.same({ "each1" }, log)
  end)

  it("gives new ids after those that are reserved, and names the way out when one is taken", function()
    local Turret = {}
    function Turret:OnSpawn()
      self.barrel = self.world:CreateEntity()
    end
    world:ReserveIds(2)
    for id = 1, 2 do
      world:CreateEntity(Turret, { id = id })
    end
    assert.same({ 3, 4 }, { world:GetEntity(1).barrel.id, world:GetEntity(2).barrel.id })
    assert.matches("id 3 is taken.*ReserveIds", h.error_of(world.CreateEntity, world, nil, { id = 3 }))
  end)

  it("and its parts say what they are", function()
    local entity, query, system = spawn("e", A), world:Query({ A }), world:AddSystem(nil, print, "draw")
    local function printed()
      return ("%s; %s; %s; %s"):format(tostring(world), tostring(entity), tostring(query), tostring(system))
    end
    assert.equal(
      'World (entities: 1, systems: 1); Entity "e"; Query (entities: 1); System (phase: "draw")',
      printed()
    )
    world:Clear()
    world:RemoveQuery(query)
    world:RemoveSystem(system)
    assert.equal(
      'World (entities: 0, systems: 0); Entity "e" (removed); Query (removed); System (phase: "draw", removed)',
      printed()
    )
  end)

  it("never gives an id that an entity has had", function()
    for _, id in ipairs({ 3, 40.0, 2.5, 2 ^ 60, "7" }) do
      world:RemoveEntity(spawn(id))
    end
    local first, second = world:CreateEntity().id, world:CreateEntity().id
    assert.is_true(first > 40 and second == first + 1 and tostring(second):find("^%d+$") ~= nil)
  end)

  it("takes no harm from removing anything twice", function()
    local entity, system = spawn("e", A), world:AddSystem({ A }, error)
    local component = entity:GetComponent(A)
    A.OnDetach, A.id = noting("detach"), ""
    for _ = 1, 2 do
      entity:RemoveComponent(component)
      entity:RemoveComponent(A)
      world:RemoveSystem(system)
      world:RemoveEntity(entity)
      world:RemoveEntity(component.entity)
    end
    assert.same({ { "detach" }, false, false }, { log, entity.world, component.entity })
  end)

  it("lets go of a component whose hook fails, and says where that was", function()
    function A.OnDetach()
      string.rep()
    end
    local entity = spawn("e", A)
    local component = entity:GetComponent(A)
    local problem = h.error_of(entity.RemoveComponent, entity, component)
    assert.is_false(component.entity)
    assert.matches(
      "traceback.*ecs_queries_spec.lua:" .. debug.getinfo(A.OnDetach, "S").linedefined + 1,
      problem
    )
  end)

  it("holds no removed entity after a system has raised", function()
    local watcher = setmetatable({}, { __mode = "k" })
    world:AddSystem(world:Query({ A }), function(_, a)
      watcher[a.entity] = true
      world:RemoveEntity(a.entity)
      error("stop")
    end)
    coroutine.wrap(function()
      spawn("e", A)
      h.error_of(world.Update, world, 1)
    end)()
    h.collect()
    assert.is_nil(next(watcher))
  end)

  for name, remove in pairs({
    entities = function(link)
      world:RemoveEntity(link.entity)
    end,
    components = function(link)
      link.entity:RemoveComponent(link)
    end,
    ["entities, through C calls"] = function(link)
      assert(pcall(pcall, world.RemoveEntity, world, link.entity))
    end,
  }) do
    it(
      "follows a cascade of " .. name .. " to any depth, and the first ones finish in place #slow",
      function()
        local links, nested = {}, 0
        A.pool_limit = 0
        A[name == "components" and "Reset" or "OnDetach"] = function(self)
          if self.name then
            remove(self.name)
            nested = nested + (self.name.entity == false and 1 or 0)
          end
        end
        for position = 1, 9000 do
          links[position] = world:CreateEntity():AddComponent(A, links[position - 1])
        end
        remove(links[#links])
        assert.is_false(links[1].entity)
        assert.is_true(nested >= 30)
      end
    )
  end
end)
