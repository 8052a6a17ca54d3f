-- Every question about classes, on every kind of class. The ECS, templates and tracking must agree.
local h = require("lua_tests.support.helpers")
local ecs, template, tracking = h.part("ecs"), h.part("template"), h.part("tracking")
local dialects = h.internal("support.dialects")

local function set_power(self, power)
  self.power = power
end

for title, kind in pairs(require("lua_tests.support.kinds")) do
  describe("a class of the kind " .. title, function()
    local Base, Child, instance

    local function new(class, ...)
      return kind.new and kind.new(class, ...) or class(...)
    end

    before_each(function()
      Base = kind.define("Base", set_power)
      Child = kind.define("Child", set_power, Base)
      instance = new(Child, 5)
    end)

    it("is a class, and its instance is not", function()
      assert.is_true(dialects.of(Base) ~= nil and dialects.of(Child) == dialects.of(Base))
      assert.is_nil(dialects.of_claimed(instance))
    end)

    it("is the class of its instance, and has no class itself", function()
      assert.is_true(dialects.class_of(instance) == Child and dialects.class_of(new(Base)) == Base)
      assert.is_true(dialects.class_of(Base) == nil and dialects.class_of(Child) == nil)
    end)

    it("has its parent, and its name if the library gives it one", function()
      local dialect = dialects.of(Child)
      assert.is_true(dialect.parents(Child)[1] == Base)
      assert.equal(kind.has_name and "Child" or nil, (dialect.name(Child)))
    end)

    it("is a component type", function()
      local world = ecs.World()
      local entity = world:Spawn(instance)
      assert.is_true(entity:GetComponent(Child) == instance and entity:GetComponents(Base)[1] == instance)
      assert.same({ 1, 0 }, { world:Query({ Child }):Count(), world:Query({ Base }):Count() })
      assert.matches("it is a class", h.error_of(world.Spawn, world, Child))
      local added, result = pcall(entity.AddComponent, entity, Base, 7)
      assert.is_true(
        kind.is_by_hand and result:find("cannot be called") ~= nil or added and result.power == 7
      )
    end)

    it("has its components renewed by a pool, if its library allows", function()
      local world = ecs.World()
      Child.pool_limit, instance.scar = 4, true
      world:RemoveEntity(world:Spawn(instance))
      world:Update(1)
      local again = not kind.is_by_hand and world:CreateEntity():AddComponent(Child, 6) or new(Child, 6)
      assert.same({ kind.is_renewed or false, 6 }, { again == instance, again.power, again.scar })
      assert.is_true(dialects.class_of(again) == Child)
    end)

    it("is shared by a template's instances, which each copy its instance", function()
      local own = template.spawn({ Properties = { kind = Child, sample = instance } }).Properties
      assert.is_true(own.kind == Child and own.sample ~= instance and own.sample.power == 5)
      assert.is_true(dialects.class_of(own.sample) == Child)
    end)

    it("is counted by a scan, with none of its own tables #slow", function()
      local more = { new(Child) }
      local rows = tracking.scan()
      more[2], more[3], more[4] = new(Child), new(Child), kind.define("Unused", set_power, Child)
      local grown = {}
      for _, row in ipairs(tracking.diff(rows, tracking.scan())) do
        grown[#grown + 1] = row.class == Child and row.count or nil
        assert.is_true(row.source:find("middleclass") == nil, row.source)
      end
      assert.same({ { 2 }, 4 }, { grown, #more })
    end)

    it("has its source in the program, and not in its library", function()
      local is_by_call = title:find("^cocos") or kind.is_by_hand
      assert.matches(is_by_call and "kinds.lua:%d+$" or "dialects_spec.lua:6$", tracking.source_of(Base))
    end)
  end)
end

describe("an instance that can be called", function()
  it("is no class, whatever its metatable is like", function()
    local Own, Forwarding, Computing = {}, { __index = { Length = h.nothing } }, { __index = h.nothing }
    Own.__index = h.nothing
    for _, metatable in ipairs({ setmetatable(Own, Own), Forwarding, Computing }) do
      metatable.__call = h.nothing
      local vector = setmetatable({ x = 0 }, metatable)
      assert.is_nil(dialects.of(vector))
      assert.is_true(template.spawn({ Properties = { at = vector } }).Properties.at ~= vector)
    end
  end)
end)

describe("a table of methods without `new`", function()
  it("is a component type, but to a template it is data", function()
    local Bullet, world = { Fly = h.nothing }, ecs.World()
    world:Spawn(setmetatable({}, { __index = Bullet }))
    assert.equal(1, world:Query({ Bullet }):Count())
    assert.is_true(template.spawn({ Properties = { on = Bullet } }).Properties.on ~= Bullet)
  end)
end)

describe("what has a metatable but no class of its own", function()
  it("is no component: an entity, a template's instance, or an instance of classy", function()
    local world = ecs.World()
    local of_classy = setmetatable(
      {},
      { __name = "Hidden", __index = { Fly = h.nothing }, __tostring = type }
    )
    for _, value in ipairs({
      world:CreateEntity(),
      (template.spawn({ Properties = {}, OnInit = type })),
      of_classy,
    }) do
      assert.matches("its class cannot be found", h.error_of(world.Spawn, world, value))
    end
  end)
end)
