local h = require("lua_tests.support.helpers")
local ecs, cocos, Class = h.part("ecs"), h.part("cocos"), h.subject().Class

local world, A, B, log

local function start()
  world, A, B, log = ecs.World(), Class(h.nothing), Class(h.nothing), {}
end

local function note(...)
  log[#log + 1] = table.concat({ ... }, " ")
end

describe("world:Spawn", function()
  before_each(start)

  it("lets no query, callback or Awake see the entity half built", function()
    world:Query({ A, without = { B } }):OnAdded(error)
    world:Query({ A }):OnAdded(function(entity)
      note("added", #world:Components(entity))
    end)
    function A:Awake()
      note("awake", #world:Components(self.entity))
    end
    -- The second time, the world knows the combination.
    for _ = 1, 2 do
      local a, b = A(), B()
      local entity = world:Spawn(a, b)
      assert.is_true(entity:GetComponent(A) == a and b.entity == entity)
    end
    assert.same({ "added 2", "awake 2", "added 2", "awake 2" }, log)
  end)

  it("takes instances of any library, and several of one type", function()
    local Plain, Wrapped = { name = h.nothing }, { __instanceDict = {} }
    Plain.__index = Plain
    -- As in middleclass, whose classes are not their instances' metatables.
    setmetatable(Wrapped, { __call = h.nothing })
    local Cocos, Props = cocos.class("C"), Class(h.nothing, nil, {})
    local types = { Plain, Wrapped, Cocos, Props, A }
    local components = {
      setmetatable({}, Plain),
      setmetatable({ class = Wrapped }, Wrapped.__instanceDict),
      Cocos.new(),
      Props(),
      A(),
      A(),
    }
    A.multiple = true
    local entity = world:Spawn(h.unpack(components))
    for position, Type in ipairs(types) do
      assert.equal(components[position], entity:GetComponent(Type))
    end
    assert.same({ 6, 1 }, { #world:Components(entity), world:Query(types):Count() })
  end)

  it("leaves nothing in the world, and nothing on the components, when it refuses one", function()
    local attached, free = world:Spawn(A(), B()):GetComponent(B), A()
    B.unique = true
    for problem, others in pairs({
      ["2: it is attached already, to Entity 1"] = { attached },
      ["2: it is listed twice"] = { free },
      ["3: its class is unique"] = { B(), B() },
      ["2: it is a class"] = { B },
      ["2: its class cannot be found"] = { {} },
      ["2: expected a component.*got number"] = { 5 },
    }) do
      assert.matches(problem, h.error_of(world.Spawn, world, free, h.unpack(others)))
    end
    assert.matches("2: expected a component.*got nil", h.error_of(world.Spawn, world, free, nil))
    assert.same({ 1, 1, 1 }, { #world:Entities(), world:Query({ A }):Count(), attached.entity.id })
    assert.is_nil(free.entity)
  end)

  it("removes the entity again if an Awake fails", function()
    A.Awake = error
    function B.OnDetach()
      note("detached")
    end
    local a = A()
    assert.equal(a, h.error_of(world.Spawn, world, a, B()))
    assert.same({ {}, { "detached" } }, { world:Entities(), log })
  end)
end)

describe("world:Defer", function()
  before_each(start)

  it("calls in order at the end of the outermost run, and then what those calls defer", function()
    world:Defer(note, "before")
    world:AddSystem(nil, function()
      world:Defer(function()
        world:Defer(note, "last")
        world:Run("empty")
        note("first")
      end)
      world:Run("inner")
      note("system")
    end)
    world:AddSystem(nil, function()
      world:Defer(note, "from", "inner")
    end, "inner")
    world:Update(1)
    world:Update(1)
    assert.equal("system, before, first, from inner, last, system", table.concat(log, ", ", 1, 6))
  end)

  it("passes on nils", function()
    local action, calls = h.recorder()
    world:Defer(action, nil, 2, nil)
    world:Run("draw")
    assert.same({ { n = 3, [2] = 2 } }, calls)
  end)

  it("loses no call to an error", function()
    local system = world:AddSystem(nil, error)
    world:Defer(error, "deferred", 0)
    world:Defer(note, "kept")
    assert.equal("system", h.error_of(world.Run, world, "update", "system", 0))
    world:RemoveSystem(system)
    assert.equal("deferred", h.error_of(world.Update, world, 1))
    world:Update(1)
    assert.same({ "kept" }, log)
  end)

  it("raises when a call defers itself for ever #slow", function()
    local function again()
      world:Defer(again)
    end
    again()
    assert.matches("add a system", h.error_of(world.Update, world, 1))
  end)
end)
