-- Needs the binding that scripts/tolua.sh builds.
local h = require("lua_tests.support.helpers")
local cocos, legacy = h.cocos(), h.legacy_cocos()
local class, iskindof = cocos.class, cocos.iskindof

require("scene")
local tolua, Node, Sprite = _G.tolua, _G.Node, _G.Sprite
-- cocos2d-x's tolua++ does this itself.
rawset(Node, ".isclass", true)
rawset(Sprite, ".isclass", true)

describe("a class with a C++ parent", function()
  it("makes userdata that has the members of both", function()
    local Hero = class("Hero", Sprite)
    function Hero:ctor(tag)
      self:setTag(tag)
      self.lives = 3
    end
    function Hero:describe()
      return self:getTag() .. ":" .. self.lives
    end
    for tag = 1, 20 do
      local hero = Hero:create(tag)
      assert.equal("userdata", type(hero))
      assert.equal(tag .. ":3", hero:describe())
      assert.equal(Hero, hero.class)
      assert.equal(3, rawget(tolua.getpeer(hero), "lives"))
    end
  end)

  it("passes that parent on to its subclasses", function()
    local Boss = class("Boss", class("Enemy", Sprite), { rank = 7 })
    assert.equal("Sprite", tolua.type(Boss.new()))
    assert.equal(7, Boss.new().rank)
  end)

  it("keeps the peer, and the class, that a creating function gave the object", function()
    local Inner = class("Inner", Node)
    Inner.from_inner = 1
    local Outer = class("Outer", function()
      local node = Inner.new()
      node.kept = true
      return node
    end)
    local object = Outer.new()
    assert.same({ true, 1 }, { object.kept, object.from_inner })
    assert.equal(Outer, object.class)
    assert.equal(Outer, getmetatable(getmetatable(tolua.getpeer(object))).__index)
  end)

  it("works in the legacy generation, by copying members onto the object", function()
    local Hero = legacy.class("Hero", function()
      return Sprite:create()
    end)
    Hero.speed = 4
    local hero = legacy.class("Knight", Hero).new()
    assert.same({ 4, -1, "Knight" }, { hero.speed, hero:getTag(), hero.__cname })
    assert.is_true(iskindof(hero, "Knight"))
  end)
end)

describe("a component that is userdata", function()
  it("is attached, updated and detached like any other", function()
    local View, world = class("View", Sprite), require("fastclass.ecs").World()
    View.pool_limit = 8
    function View:Update(dt)
      self:setTag(dt)
    end
    local entity = world:CreateEntity()
    local view = entity:AddComponent(View)
    world:Update(4)
    assert.is_true(view.entity == entity and entity:GetComponent(View):getTag() == 4)
    entity:RemoveComponent(view)
    assert.is_false(view.entity)
    world:Update(4)
    assert.equal(-1, entity:AddComponent(View):getTag())
    assert.equal(view, world:Spawn(view):GetComponent(View))
  end)
end)

describe("setmetatableindex on userdata", function()
  it("makes the peer if it is missing", function()
    local node = Node:create()
    assert.is_nil(tolua.getpeer(node))
    cocos.setmetatableindex(node, { extra = 5 })
    assert.equal(5, node.extra)
    assert.is_nil(Node:create().extra)
  end)

  it("refuses another library's userdata, and writes to no environment", function()
    for _, foreign in ipairs({ io.stdout, _G.newproxy(), _G.newproxy(true) }) do
      local before = getmetatable(debug.getfenv(foreign))
      assert.matches("not made by tolua%+%+", h.error_of(cocos.setmetatableindex, foreign, {}))
      assert.equal(before, getmetatable(debug.getfenv(foreign)))
      assert.is_false(iskindof(foreign, "Node"))
    end
  end)
end)

describe("iskindof on userdata", function()
  after_each(function()
    rawset(tolua, "iskindof", nil)
  end)

  it("knows the C++ ancestors of an object without a peer", function()
    assert.is_true(iskindof(Sprite:create(), "Sprite"))
    assert.is_true(iskindof(Sprite:create(), "Node"))
    assert.is_false(iskindof(Node:create(), "Sprite"))
    assert.is_false(iskindof(Node:create(), "Hero"))
    assert.is_false(iskindof(Node:create(), {}))
  end)

  it("is false for a peer that holds only fields", function()
    local node = Node:create()
    node.field = 1
    assert.is_false(iskindof(node, "Hero"))
  end)

  it("knows the Lua ancestors too of an object with a peer", function()
    local hero = class("Hero", class("Actor", class("Thing", Sprite)), class("Events")).new()
    for _, name in ipairs({ "Hero", "Actor", "Thing", "Events", "Sprite", "Node" }) do
      assert.is_true(iskindof(hero, name))
    end
    assert.is_false(iskindof(hero, "Layer"))
  end)

  it("asks tolua.iskindof first, where there is one", function()
    local hero = class("Hero", Sprite).new()
    rawset(tolua, "iskindof", function(object, name)
      return object == hero and name == "cc.Ref"
    end)
    assert.is_true(iskindof(hero, "cc.Ref"))
    assert.is_true(iskindof(hero, "Hero"))
    assert.is_false(iskindof(hero, "Layer"))
  end)
end)
