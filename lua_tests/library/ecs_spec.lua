local h = require("lua_tests.support.helpers")
local ecs, cocos, legacy = h.part("ecs"), h.part("cocos"), h.part("cocos.legacy")
local Class = h.subject().Class

local world, entity, A, B, log

local function named(self, name)
  self.name = name
end

local function note(...)
  log[#log + 1] = table.concat({ ... }, " ")
end

local function noting(Type, ...)
  for _, hook in ipairs({ ... }) do
    Type[hook] = function(self, ...)
      note(hook, self.name, ...)
    end
  end
end

local function spawn(name, ...)
  local made = world:CreateEntity()
  for _, Type in ipairs({ ... }) do
    made:AddComponent(Type, name)
  end
  return made
end

local function log_of_update()
  log = {}
  world:Update(1)
  return table.concat(log, ", ")
end

local function note_name(_, component)
  note(component.name)
end

local function start()
  world, A, B, log = ecs.World(), Class(named), Class(named), {}
  entity = world:CreateEntity()
end

describe("an entity", function()
  before_each(start)

  it("is found by its id until it is removed", function()
    assert.is_true(world:GetEntity(entity.id) == entity and entity.world == world and entity:IsValid())
    world:RemoveEntity(entity)
    assert.is_nil(world:GetEntity(entity.id))
    assert.is_false(entity:IsValid())
    assert.is_true(world:CreateEntity().id ~= entity.id)
  end)

  it("gives the first component of exactly a class, or all of it and its subclasses", function()
    A.multiple = true
    local Child = Class(A, named)
    local child, first, second = entity:AddComponent(Child), entity:AddComponent(A), entity:AddComponent(A)
    entity:AddComponent(B)
    local all = entity:GetComponents(A)
    assert.is_true(#all == 3 and all[1] == child and all[2] == first and all[3] == second)
    assert.equal(first, entity:GetComponent(A))
    entity:RemoveComponent(first)
    assert.equal(second, entity:GetComponent(A))
    entity:RemoveComponent(second)
    assert.is_nil(entity:GetComponent(A))
  end)

  it("takes classes of every dialect, and passes on every argument", function()
    local constructor, calls = h.recorder()
    local Mixin, Old = { ctor = constructor }, legacy.class("Old", { ctor = constructor })
    local Props = Class(constructor, nil, {})
    for position, Type in ipairs({ Props, cocos.class("New", {}, Mixin), legacy.class("Heir", Old) }) do
      local component = entity:AddComponent(Type, position, nil)
      assert.is_true(
        calls[position].n == 3 and calls[position][1] == component and calls[position][2] == position
      )
      assert.is_true(entity:GetComponent(Type) == component and component.entity == entity)
    end
    assert.same({ 1, 1 }, { #entity:GetComponents(Mixin), #entity:GetComponents(Old) })
  end)

  it("returns the first of a unique type again", function()
    A.unique = true
    noting(A, "Awake")
    assert.equal(entity:AddComponent(A, "first"), entity:AddComponent(A, "second"))
    assert.same({ "Awake first" }, log)
  end)

  it("tells apart components that compare equal", function()
    A.__eq = function()
      return true
    end
    A.multiple = true
    local first = entity:AddComponent(A, "first")
    entity:AddComponent(A, "second")
    entity:RemoveComponent(first)
    assert.equal("second", entity:GetComponent(A).name)
  end)

  it("calls hooks in the order added, and detaches in reverse", function()
    noting(A, "Awake", "Update", "OnDetach")
    noting(B, "Update")
    function B:OnDetach()
      note("beside", self.entity:GetComponent(A).name)
      world:RemoveEntity(self.entity)
    end
    local a = entity:AddComponent(A, "a")
    entity:AddComponent(B, "b")
    world:Update(5)
    world:RemoveEntity(entity)
    world:Update(6)
    assert.same({ "Awake a", "Update a 5", "Update b 5", "beside a", "OnDetach a" }, log)
    assert.is_false(a.entity)
  end)

  it("refuses a component whose constructor has its own use for `entity`", function()
    local Follow = Class(function(self, target)
      self.entity = target
    end)
    local leader = world:CreateEntity()
    assert.matches("another name", h.error_of(entity.AddComponent, entity, Follow, leader))
    assert.matches("another name", h.error_of(world.Spawn, world, Follow(leader)))
    assert.equal(entity, entity:AddComponent(Follow, entity).entity)
  end)

  it("goes on when a reload has deleted a component's Update", function()
    noting(A, "Update")
    entity:AddComponent(A, "a")
    assert.equal("Update a 1", log_of_update())
    A.Update = nil
    assert.equal("", log_of_update())
  end)

  it("is let go by its world once removed", function()
    local alive = setmetatable({}, { __mode = "k" })
    local function live()
      noting(A, "Update")
      world:AddSystem({ A }, h.nothing)
      local doomed = spawn("x", A)
      alive[doomed], alive[doomed:GetComponent(A)] = true, true
      world:RemoveEntity(doomed)
    end
    live()
    h.collect()
    assert.is_nil(next(alive))
  end)
end)

describe("an entity from a template", function()
  before_each(start)

  it("has its script, its Properties and its components", function()
    local Crate = { Properties = { label = "", mass = 1 }, name = "crate" }
    noting(Crate, "OnShutDown", "OnDestroy")
    noting(A, "OnDetach")
    function Crate:OnSpawn()
      self:AddComponent(A, self.Properties.label)
    end
    local crate, skipped = world:CreateEntity(Crate, { id = "c1", Properties = { label = "x", colour = 1 } })
    assert.is_true(world:GetEntity("c1") == crate and crate:GetComponent(A).name == "x")
    assert.same({ "Properties.colour" }, skipped)
    world:RemoveEntity(crate)
    assert.same({ "OnShutDown crate", "OnDestroy crate", "OnDetach x" }, log)
  end)

  it("never shares an id", function()
    local third = world:CreateEntity({}, { id = 3 })
    assert.same({ 4, 5 }, { world:CreateEntity().id, world:CreateEntity({}).id })
    assert.matches("id 3 is taken", h.error_of(world.CreateEntity, world, {}, { id = 3 }))
    assert.equal(third, world:GetEntity(3))
  end)

  it("needs a script: neither nil nor a class is one", function()
    assert.matches("script is nil", h.error_of(world.CreateEntity, world, nil))
    assert.matches("script is nil", h.error_of(world.CreateEntity, world, nil, { Properties = {} }))
    local Hidden = setmetatable({}, { __call = h.nothing, __metatable = false })
    for _, Type in ipairs({ A, cocos.class("C"), legacy.class("L"), Hidden }) do
      assert.matches("a class is not a script", h.error_of(world.CreateEntity, world, Type))
    end
    assert.equal(1, #world:Entities())
  end)

  it("leaves its world when template.destroy is called on it", function()
    local Door = { name = "door" }
    noting(Door, "OnDestroy")
    local door = world:CreateEntity(Door)
    h.part("template").destroy(door)
    assert.same({ false, { "OnDestroy door" } }, { door:IsValid(), log })
  end)

  it("leaves nothing behind if spawning fails", function()
    world:AddSystem({ A }, note_name)
    local Broken = { Properties = { mass = 1 }, OnInit = error }
    function Broken:OnSpawn()
      self:AddComponent(A, "half")
    end
    h.error_of(world.CreateEntity, world, Broken, { id = "b" })
    assert.matches(
      "Properties.mass",
      h.error_of(world.CreateEntity, world, Broken, { id = "b", Properties = { mass = "x" } })
    )
    assert.is_nil(world:GetEntity("b"))
    assert.equal("", log_of_update())
  end)
end)

describe("a system", function()
  before_each(start)

  it("gets the components that it names, in the order in which entities came to have them", function()
    local late = spawn("late", A)
    spawn("old", B, A)
    world:AddSystem({ A, B }, function(dt, a, b, ...)
      assert.is_true(dt == 1 and a:is_a(A) and b:is_a(B) and select("#", ...) == 0)
      note(a.name)
    end)
    local leaving = spawn("leaving", A, B)
    spawn("new", A, B)
    late:AddComponent(B)
    assert.equal("old, leaving, new, late", log_of_update())
    world:RemoveEntity(leaving)
    assert.equal("old, new, late", log_of_update())
  end)

  it("gets every argument of Run, and then the components", function()
    local action, calls = h.recorder()
    world:AddSystem({ A }, action, "draw")
    world:AddSystem(nil, action, "draw")
    local a = entity:AddComponent(A)
    world:Run("draw", 1, nil, 3)
    world:Run("draw")
    assert.same({ 4, 3, 3, 3, 2 }, { calls[1].n, calls[1][3], calls[2].n, calls[2][3], calls[3].n })
    assert.is_true(calls[1][4] == a and calls[3][2] == a)
  end)

  it("may be a callable table, as may every other function that a world takes", function()
    local function spy(name)
      return setmetatable({}, {
        __call = function()
          note(name)
        end,
      })
    end
    world:AddSystem(world:Query({ A }):SortBy(spy("sort")):OnAdded(spy("added")), spy("system"))
    world:Defer(spy("deferred"))
    spawn("a", A)
    world:Update(1)
    assert.same({ "added", "system", "deferred" }, log)
  end)

  it("may name sixteen types", function()
    local types, action, calls = {}, h.recorder()
    for position = 1, 16 do
      types[position] = Class(named)
    end
    world:AddSystem(types, action)
    spawn("x", h.unpack(types))
    world:Update(1)
    assert.is_true(calls[1].n == 17 and calls[1][17]:is_a(types[16]))
  end)

  it("skips what is removed during its run, and leaves what is added for the next", function()
    local victims = { spawn("a", A), spawn("b", A), spawn("c", A), spawn("d", A), spawn("e", A) }
    world:AddSystem({ A }, function(_, a)
      note(a.name)
      if a.name == "b" then
        for position = 1, 4 do
          world:RemoveEntity(victims[position])
        end
        spawn("f", A)
      end
    end)
    assert.equal("a, b, e", log_of_update())
    assert.equal("e, f", log_of_update())
  end)

  it("goes on while its action moves the stack and its columns", function()
    spawn("a", A, B)
    spawn("b", A, B)
    world:AddSystem({ A, B }, function(_, a, b)
      for _ = 1, 8 do
        spawn("late", A, B)
      end
      h.deepen(100)
      collectgarbage()
      note(a.name .. b.name)
    end)
    assert.equal("aa, bb", log_of_update())
  end)

  it("may yield", function()
    spawn("a", A)
    spawn("b", A)
    world:AddSystem({ A }, function(_, a)
      coroutine.yield(a.name)
    end)
    local step = coroutine.wrap(function()
      world:Update(1)
      return "done"
    end)
    assert.same({ "a", "b", "done" }, { step(), step(), step() })
  end)

  it("shares a type with any number of others, which come and go #slow", function()
    local systems = {}
    for position = 1, 300 do
      systems[position] = world:AddSystem({ A }, function(_, a)
        note(a.name .. position)
      end)
    end
    A.multiple = true
    local first = entity:AddComponent(A, "a")
    entity:AddComponent(A, "b")
    log_of_update()
    assert.same({ 300, "a1", "a300" }, { #log, log[1], log[300] })
    for position = 2, 299 do
      world:RemoveSystem(systems[position])
    end
    entity:RemoveComponent(first)
    assert.equal("b1, b300", log_of_update())
    world:RemoveEntity(entity)
    assert.equal("", log_of_update())
  end)

  it("runs in its own phase, until it is removed", function()
    spawn("a", A)
    local system = world:AddSystem({ A }, note_name, "draw")
    assert.equal("", log_of_update())
    world:Run("draw")
    world:RemoveSystem(system)
    world:Run("draw")
    assert.same({ "a" }, log)
  end)

  it("stops at once when it is removed in the middle of an entity's removal", function()
    spawn("a", A)
    local doomed, system = spawn("doomed", A, B), nil
    function B.OnDetach()
      world:RemoveSystem(system)
    end
    system = world:AddSystem({ A }, function(_, a)
      note(a.name)
      world:RemoveEntity(doomed)
    end)
    assert.equal("a", log_of_update())
  end)

  it("can run another phase, but says so if it runs itself", function()
    spawn("a", A)
    spawn("b", A)
    world:AddSystem({ A }, function(outer, inner)
      note(outer.name .. inner.name)
    end, "pairs")
    world:AddSystem({ A }, function(again, a)
      world:Run(again == "again" and "update" or "pairs", a)
    end)
    assert.equal("aa, ab, ba, bb", log_of_update())
    assert.matches("phase of its own", h.error_of(world.Update, world, "again"))
    assert.equal("aa, ab, ba, bb", log_of_update())
  end)

  it("keeps its order, and skips what is removed, long after the last entity left", function()
    local entities, doomed = {}, nil
    for position = 1, 6 do
      entities[position] = spawn(position, A)
    end
    world:AddSystem({ A }, function(_, a)
      note(a.name)
      if doomed and doomed:IsValid() then
        world:RemoveEntity(doomed)
      end
    end)
    world:RemoveEntity(entities[2])
    for _ = 1, 40 do
      assert.equal("1, 3, 4, 5, 6", log_of_update())
    end
    doomed = entities[5]
    assert.equal("1, 3, 4, 6", log_of_update())
  end)

  it("is never given a removed entity when it goes on after a later run", function()
    local entities = { spawn("a", A), spawn("b", A), spawn("c", A) }
    world:AddSystem({ A }, function(hook, a)
      note(a.name)
      hook()
    end, "nested")
    local problem = h.error_of(world.Run, world, "nested", function()
      world:RemoveEntity(entities[2])
      world:RemoveEntity(entities[3])
      world:Run("nested", h.nothing)
      pcall(world.Run, world, "nested", error)
    end)
    assert.matches("phase of its own", problem)
    assert.same({ "a", "a", "a" }, log)
  end)

  it("does not grow while entities come and go between updates #slow", function()
    world:AddSystem({ A }, h.nothing)
    A.Update = h.nothing
    local kept = h.bytes_kept(function()
      for round = 1, 30000 do
        entity:RemoveComponent(entity:AddComponent(A))
        if round % 500 == 0 then
          collectgarbage()
        end
      end
    end)
    assert.is_true(kept < 100000)
  end)
end)

describe("a native twin", function()
  before_each(start)

  it("is called in place of Awake and Update, and is detached even if OnDetach fails", function()
    local twin = { name = "twin" }
    noting(twin, "Update", "Detach")
    function twin.Attach(_, component)
      note("Attach", component.entity.id)
    end
    local Wrapper = Class(function(self)
      self.native_twin = twin
    end)
    Wrapper.Awake, Wrapper.Update, Wrapper.OnDetach = error, error, error
    local wrapper = entity:AddComponent(Wrapper)
    world:Update(2)
    assert.equal(wrapper, h.error_of(entity.RemoveComponent, entity, wrapper))
    world:Update(3)
    assert.same({ "Attach 1", "Update twin 2", "Detach twin" }, log)
  end)
end)

describe("an error in a hook", function()
  before_each(start)

  for _, hook in ipairs({ "_ctor", "Awake", "Update", "OnDetach", "Reset" }) do
    it("passes through " .. hook .. " unchanged, and leaves the world usable", function()
      local problem = {}
      world:AddSystem({ A }, note_name)
      spawn("other", A)
      entity:AddComponent(A, "doomed")
      B.pool_limit = 0
      B[hook] = function()
        error(problem)
      end
      assert.equal(
        problem,
        h.error_of(function()
          entity:AddComponent(B)
          world:Update(1)
          world:RemoveEntity(entity)
        end)
      )
      if entity:IsValid() then
        world:RemoveEntity(entity)
      end
      assert.equal("other", log_of_update())
    end)
  end
end)

describe("a wrong argument", function()
  before_each(start)

  it("gets an error that names the fix, at the caller's line", function()
    local gone, other, twice = world:CreateEntity(), spawn("x", A), entity:AddComponent(A)
    world:RemoveEntity(gone)
    entity:RemoveComponent(twice)
    local many = {}
    for position = 1, 17 do
      many[position] = Class(named)
    end
    for _, case in ipairs({
      { "class itself, not its name", entity.AddComponent, entity, "A" },
      { "class itself, not its name", entity.GetComponent, entity, "A" },
      { "class itself, not its name", entity.GetComponents, entity, "A" },
      { "component class, got nil", entity.GetComponent, entity },
      { "not an instance", entity.AddComponent, entity, A() },
      { "not an instance", entity.AddComponent, entity, cocos.class("C").new() },
      { "with a colon", entity.AddComponent, A },
      { "with a colon", entity.GetComponent, A },
      { "with a colon", entity.RemoveComponent, twice },
      { "IsValid", gone.AddComponent, gone, A },
      { "IsValid", gone.GetComponent, gone, A },
      { "IsValid", gone.GetComponents, gone, A },
      { "never been attached", entity.RemoveComponent, entity, A() },
      { "another entity", entity.RemoveComponent, entity, other:GetComponent(A) },
      { "not its name", other.RemoveComponent, other, "A" },
      { "no withuot", world.AddSystem, world, { A, withuot = { B } }, print },
      { "in a table", world.Query, world, { without = B } },
      { "without 1: it is listed twice", world.Query, world, { A, without = { A } } },
      { "leave `any` out", world.Query, world, { any = {} } },
      { "another world", world.AddSystem, world, ecs.World():Query({ A }), print },
      { "Query returned", world.RemoveQuery, world, {} },
      { "AddSystem returned", world.PauseSystem, world },
      { "expected an entity", world.Components, world, 1 },
      { "with a colon", world:Query({ A }).Each },
      { "compares two entities", world:Query({ A }).SortBy, world:Query({ A }), 1 },
      { "expected a component, got nil", other.RemoveComponent, other },
      { "GetEntity%(id%)", world.RemoveEntity, world, entity.id },
      { "another world", world.RemoveEntity, ecs.World(), entity },
      { "with a colon", world.Update, 0.1 },
      { "with a colon", world.CreateEntity },
      { "with a colon", world.GetEntity, 1 },
      { "with a colon", world.Run, "draw" },
      { "in a table", world.AddSystem, world, A, print },
      { "type 2: pass the class", world.AddSystem, world, { A, "B" }, print },
      { "type 2: expected a component class, got nil", world.AddSystem, world, { A, nil, B }, print },
      { "listed twice", world.AddSystem, world, { A, A }, print },
      { "from 1 to 16", world.AddSystem, world, {}, print },
      { "from 1 to 16", world.AddSystem, world, many, print },
      { "pass a function", world.AddSystem, world, { A } },
      { "name the phase", world.AddSystem, world, { A }, print, 1 },
      { "name a phase", world.Run, world },
      { "AddSystem returned", world.RemoveSystem, world, {} },
    }) do
      assert.matches(
        "ecs_spec.lua:%d+: %a+: .*" .. case[1],
        h.error_of(function()
          case[2](h.unpack(case, 3))
        end)
      )
    end
  end)
end)
