-- Never run: see scripts/lint/types.sh.
local fastclass = require("fastclass")
local tracking = require("fastclass.tracking")

local Health = fastclass.Class(function() end)
fastclass.Class("Health") -- wrong
fastclass.addsetter(Health(), "current", 5) -- wrong
print(fastclass.install() + 1)
print(tracking.census()[1].name:upper())
print(tracking.census()[1].size) -- wrong
tracking.count("Health")
tracking.count(5) -- wrong
tracking.leeks(print) -- wrong
fastclass.instal() -- wrong
fastclass.install({ generation = "newer" }) -- wrong
require("fastclass.heap").enable({ huge_pages = "no" }) -- wrong

local cocos, legacy = require("fastclass.cocos"), require("fastclass.cocos.legacy")
print(cocos.class("Hero", legacy.class("Actor")).new(), legacy.clone(1) + 1)
cocos.class(Health) -- wrong
cocos.iskindof({}, Health) -- wrong

---@class Animator: fastclass.Class
local Animator = fastclass.Class()
---@param clip string
function Animator:Play(clip)
  self.clip = clip
end
local world = require("fastclass.ecs").World()
local entity = world:CreateEntity()
entity:AddComponent(Animator):Play("idle")
entity:AddComponent(Animator):Play(1) -- wrong
entity:GetComponents(Animator)[1]:Play(1) -- wrong
entity:AddComponent("Animator") -- wrong
world:RemoveEntity(1) -- wrong

local template = require("fastclass.template")
template.spawn(Animator, { archetype = "Idle" }):Play(1) -- wrong
template.spawn(Animator, { archetype = 1 }) -- wrong
template.spwan(Animator) -- wrong

entity:AddComponent(Animator):Paly("idle") -- wrong
entity:AddComponnet(Animator) -- wrong
entity:GetComponent(Animator):Play("idle")
entity:GetComponent(Animator).entity:GetComponents(Animator)
entity:GetComponent(Animator).entity:IsVaild() -- wrong
world:Updat(1) -- wrong
world:Spawn(Animator()):AddComponent(Animator):Play(1) -- wrong
world:Defer("later") -- wrong
world:ReserveIds("9") -- wrong
world:Run("draw", 1, 2)
world:Query({ Animator }):OnRemoved(function(removed, animator)
  animator:Play(removed.id)
end)
world:Query({ Animator }):Eech() -- wrong

world:AddSystem({ Health, Animator, without = { Health } }, function(dt, health, animator)
  animator:Play(health.anything .. dt)
  animator:Play(1) -- wrong
end)
world:AddSystem(world:Query({ Animator }), function(_, animator)
  animator:Play("idle")
end)

-- The idioms of the docs.
---@class Mover: fastclass.Class
---@field speed number
local Mover = require("fastclass")(Animator, function(self, speed)
  Animator._ctor(self)
  self.speed = speed
end)
Mover.unique, Mover.pool_limit = true, 0
function Mover:Awake()
  self.entity:RemoveComponent(self)
  return self.sped -- wrong
end
local Free = Class(function() end)
function Free:Anything()
  return self.at_all, Mover(1):is_a(Free._base), ClassRegistry[self]
end
addsetter(Free(), "x", print)
makereadonly("x", "key") -- wrong
print(class("Hero").new(), iskindof(clone(Free), "Hero"))
