-- Hooks and callbacks pair up, whatever they do to the world, and frames end well, whatever fails.
local h = require("lua_tests.support.helpers")
local ecs, Class = h.part("ecs"), h.subject().Class

local world, A, B, log

local function named(self, name)
  self.name = name
end

local function start()
  world, A, B, log = ecs.World(), Class(named), Class(named), {}
end

local function noting(prefix)
  return function(first, component)
    log[#log + 1] = prefix .. ((component or first).name or "")
  end
end

local function watch(filter)
  return world:Query(filter):OnAdded(noting("+")):OnRemoved(noting("-"))
end

describe("a second component of a type", function()
  before_each(start)

  it("is refused, with the three ways out", function()
    local entity = world:Spawn(A("first"))
    assert.matches("SetComponent.*unique.*multiple", h.error_of(entity.AddComponent, entity, A))
    assert.matches("SetComponent", h.error_of(world.Spawn, world, A(), A()))
    assert.equal(1, #world:Components(entity) * #world:Entities())
  end)

  it("replaces the first with SetComponent", function()
    watch({ A })
    A.Awake, A.OnDetach = noting("awake "), noting("detach ")
    local entity = world:Spawn(A("old"))
    entity:SetComponent(entity:SetComponent(A("new")))
    assert.same({ "+old", "awake old", "-old", "detach old", "+new", "awake new" }, log)
  end)

  it("is announced when it becomes the first", function()
    A.multiple = true
    watch({ A })
    local entity = world:Spawn(A("1"), A("2"))
    entity:RemoveComponent(A)
    world:RemoveEntity(entity)
    assert.same({ "+1", "-1", "+2", "-2" }, log)
  end)
end)

describe("callbacks and hooks", function()
  before_each(start)

  it("begin with what matches already", function()
    world:Spawn(A("early"))
    watch({ A })
    world:Clear()
    assert.same({ "+early", "-early" }, log)
  end)

  it("are skipped in pairs for an entity that an earlier callback has removed", function()
    world:Query({ A }):OnAdded(function(entity)
      world:RemoveEntity(entity)
    end)
    watch({ A })
    world:Query({ A }):OnRemoved(noting("alone "))
    A.Awake, A.OnDetach, B.OnDetach = noting("awake "), noting("detach "), noting("detach ")
    world:Spawn(A("a"), B("b"))
    assert.same({ "alone a", "detach b" }, log)
  end)

  it("of a change inside a callback come without the others that wait", function()
    B.Awake = noting("awake ")
    world:Query({ A }):OnAdded(function()
      world:Spawn(B("inner"))
      log[#log + 1] = "first ends"
    end)
    watch({ A })
    world:Spawn(A("outer"))
    assert.same({ "awake inner", "first ends", "+outer" }, log)
  end)

  it("that spawn too deep are refused, and leave nothing", function()
    function A.Awake()
      world:Spawn(A())
    end
    assert.matches("nested too deep", h.error_of(world.Spawn, world, A()))
    assert.equal(0, #world:Entities())
  end)

  it("may add to an entity that is being removed, to no effect", function()
    B.Awake = noting("awake")
    world:Query({ A }):OnRemoved(function(entity)
      log = { entity:AddComponent(B).entity, entity:GetComponent(B) or false }
    end)
    world:RemoveEntity(world:Spawn(A()))
    assert.same({ false, false }, log)
  end)

  it("come for the newest entity first in Clear, and Reset only with a pool", function()
    A.OnDetach, A.Reset = noting(""), noting("reset ")
    world:Spawn(A("old"))
    world:Spawn(A("new"))
    world:Clear()
    assert.same({ "new", "old" }, log)
  end)
end)

describe("a frame", function()
  before_each(start)

  it("runs all deferred calls, and then raises the first error", function()
    world:Defer(error, "first", 0)
    world:Defer(error, "second", 0)
    world:Defer(noting(""), { name = "ran" })
    assert.equal("first", h.error_of(world.Update, world))
    assert.same({ "ran" }, log)
  end)

  it("begins with the calls of one that raised", function()
    world:AddSystem(nil, function()
      world:Spawn(A()):Destroy()
      error("failed")
    end, "tick")
    for _ = 1, 10 do
      pcall(world.Run, world, "tick")
    end
    assert.same({ 1, 10 }, { #world:Entities(), world:LastId() })
  end)

  it("begins with any Run but that of an event, after an error", function()
    world:AddSystem(nil, function()
      world:Run("nobody listens")
      world:Defer(noting(""), { name = "ran" })
      error("failed")
    end)
    assert.is_false((pcall(world.Update, world)))
    world:Run("draw")
    assert.same({ "ran" }, log)
  end)

  it("reuses no component while a deferred call waits", function()
    A.pool_limit = 8
    local old = A("old")
    world:RemoveEntity(world:Spawn(old))
    world:Defer(noting(""), old)
    world:AddSystem(nil, function()
      world:CreateEntity():AddComponent(A, "new")
    end)
    world:Update()
    assert.same({ "old" }, log)
  end)

  it("makes no garbage for its events", function()
    local hits = 0
    world:AddSystem(nil, function()
      hits = hits + 1
    end, "hit")
    world:AddSystem(nil, function()
      for _ = 1, 5000 do
        world:Run("hit")
      end
    end)
    for _ = 1, 20 do
      world:Update()
    end
    collectgarbage("stop")
    local before = collectgarbage("count")
    world:Update()
    local kilobytes = collectgarbage("count") - before
    collectgarbage("restart")
    assert.equal(105000, hits)
    assert.is_true(kilobytes < 5)
  end)

  it("lets a world with hot events be collected", function()
    local worlds = setmetatable({}, { __mode = "k" })
    local function play()
      local own = ecs.World()
      worlds[own] = true
      own:Spawn(A())
      own:AddSystem(nil, function()
        return own
      end, "hit")
      own:AddSystem({ A }, function()
        own:Run("hit")
        own:Run("hit")
      end)
      for _ = 1, 40 do
        own:Spawn(A())
      end
      for _ = 1, 10 do
        own:Update()
      end
    end
    coroutine.wrap(play)()
    h.collect()
    assert.is_nil(next(worlds))
  end)

  it("names a system that runs itself", function()
    world:Spawn(A())
    world:AddSystem({ A }, function(depth)
      return depth and world:Run("hit")
    end, "hit")
    assert.matches(
      'phase "hit" at [^ ]*ecs_pairs_spec.lua:%d+ ran again',
      h.error_of(world.Run, world, "hit", 1)
    )
  end)

  it("is profiled by system, and a nested run counts for its own", function()
    local inner = world:AddSystem(nil, function()
      for position = 1, 5000 do
        log[position] = {}
      end
    end, "hit")
    world:AddSystem(nil, function()
      world:Run("hit")
      world:Run("hit")
    end)
    collectgarbage("stop")
    world:StartProfile()
    world:Update()
    local rows = world:StopProfile()
    collectgarbage("restart")
    local hit, update = rows[rows[1].system == inner and 1 or 2], rows[rows[1].system == inner and 2 or 1]
    assert.same(
      { "hit", 2, true, 1, true },
      { hit.phase, hit.runs, hit.kilobytes > 190, update.runs, update.kilobytes < 20 }
    )
    assert.matches("^ +ms +KB +runs +phase +source\n.*ecs_pairs_spec.lua:%d+", tostring(rows))
  end)
end)

describe("a query", function()
  before_each(start)

  it("gives its first entity, also when sorted", function()
    local query = world:Query({ A })
    assert.is_nil(query:First())
    world:RemoveEntity(world:Spawn(A("gone")))
    world:Spawn(A("b"))
    world:Spawn(A("a"))
    assert.equal("b", select(2, query:First()).name)
    query:SortBy(function(first, second)
      return first:GetComponent(A).name < second:GetComponent(A).name
    end)
    assert.equal("a", select(2, query:First()).name)
    query:SortBy(function(first, second)
      return first.id - second.id
    end)
    assert.matches("returned a number", h.error_of(query.First, query))
  end)
end)

describe("finalizers that change the world", function()
  before_each(start)

  it("lose nothing and corrupt no query", function()
    local entities, inside, is_over = {}, 0, false
    local query = world:Query({ A, B })
    query:OnAdded(function()
      inside = inside + 1
    end)
    query:OnRemoved(function()
      inside = inside - 1
    end)
    local function meddle()
      if not is_over then
        world:RemoveEntity(table.remove(entities) or false)
        world:Spawn(A(), B())
      end
    end
    for step = 1, 20000 do
      h.finalizable(meddle)
      entities[#entities + 1] = world:Spawn(A(), B())
      if step % 100 == 0 then
        world:Update()
      end
    end
    is_over = true
    world:Update()
    local seen = 0
    for entity, a in query:Each() do
      seen = seen + (a.entity == entity and 1 or 0)
    end
    assert.same({ seen, seen, seen }, { query:Count(), #world:Entities(), inside })
  end)
end)
