-- The workloads of cocos2d-x's classes. Takes the three kinds.
local cocos, legacy, quick = ...
local suites = require("benches.suites")

local function repeated(count, body, ...)
  local source =
    "local a, b, c = ... return function() local sum, kept = 0, {} for i = 1, %d do %s end return sum end"
  return suites.run(source:format(count, body), ...)
end

local function sprite_of(class)
  local Node = class("Node")
  function Node:ctor(x, y)
    self.x, self.y, self.visible = x, y, true
  end
  local Sprite = class("Sprite", Node)
  function Sprite:ctor(x, y)
    Sprite.super.ctor(self, x, y)
    self.frame = 1
  end
  return Sprite
end

local function with_method(name, ...)
  local class = cocos.class(name, ...)
  class["From" .. name] = print
  return class
end

local Hero = with_method(
  "Hero",
  with_method("Actor", sprite_of(cocos.class)),
  with_method("Events"),
  with_method("Saved")
)
local heroes, sprites, QuickSprite = {}, {}, sprite_of(quick.class)
for i = 1, 64 do
  heroes[i], sprites[i] = Hero.new(i, i), QuickSprite.new(i, i)
end

local config = { name = "orc", level = 3, speed = 1.5, hostile = true, position = { x = 1, y = 2, z = 3 } }
config.drops = { { item = "gold", chance = 0.5, count = 3 }, { item = "axe", chance = 0.1, count = 1 } }
config.animations = { "idle", "walk", "attack", "die" }

local NEW = "local o = a.new(i, 1) kept[i % 256 + 1] = o sum = sum + o.y"
-- stylua: ignore
return {
  { "new", repeated(20000, NEW, sprite_of(cocos.class)) },
  { "legacy_new", repeated(20000, NEW, sprite_of(legacy.class)) },
  { "quick_new", repeated(20000, NEW, sprite_of(quick.class)) },
  { "quick_iskindof", repeated(10000, "local o = b[i % 64 + 1] if a(o, 'Node') and not a(o, 'Layer') then sum = sum + 1 end", quick.iskindof, sprites) },
  { "iskindof", repeated(10000, "local o = b[i % 64 + 1] if a(o, 'Node') and not a(o, 'Layer') then sum = sum + 1 end", cocos.iskindof, heroes) },
  { "multi_parent_lookup", repeated(20000, "local o = a[i % 64 + 1] if o.FromActor and o.FromEvents and o.FromSaved and not o.absent then sum = sum + 1 end", heroes) },
  { "clone", repeated(2000, "local o = a(b) kept[i % 256 + 1] = o sum = sum + o.level", legacy.clone, config) },
}
