local h = require("lua_tests.support.helpers")
local quick = h.quick_cocos()
local class, iskindof = quick.class, quick.iskindof

describe("quick-cocos2d-x's class", function()
  it("looks its parent up, so later edits and static tables are shared", function()
    local Base = class("Base")
    Base.statics = {}
    local Child = class("Child", Base)
    Base.late = 1
    assert.same({ "__cname", "__ctype", "__index", "new", "super" }, h.sorted_keys(Child))
    assert.is_true(Child.new().late == 1 and Child.statics == Base.statics and Child.ctor == Base.ctor)
  end)

  it("is the metatable of its instances, and passes ctor their arguments", function()
    local Point = class("Point", 5)
    function Point:ctor(x)
      self.x = x
    end
    for x = 1, 600 do
      local point = Point.new(x)
      assert.is_true(getmetatable(point) == Point and point.class == Point and point.x == x)
    end
    assert.same({ 2, "nil" }, { Point.__ctype, type(Point.super) })
  end)

  it("keeps the ctor of a native parent, and copies its members onto each object", function()
    local Node = class("Node", function(tag)
      return { tag = tag }
    end)
    function Node:ctor()
      self.is_made = true
    end
    local sprite = class("Sprite", Node).new(7)
    assert.same({ 7, true, "Sprite", 1 }, { sprite.tag, sprite.is_made, sprite.__cname, sprite.__ctype })
  end)

  it("has an iskindof that starts at the metatable and follows super", function()
    local Leaf = class("Root")
    for depth = 1, 6 do
      Leaf = class("Level" .. depth, Leaf)
    end
    local leaf = Leaf.new()
    assert.is_true(iskindof(leaf, "Root") and iskindof(leaf, "Level6") and iskindof(leaf, "Level4"))
    assert.is_false(iskindof(leaf, "Other") or iskindof(Leaf, "Root") or iskindof("Root", "Root"))
  end)
end)
