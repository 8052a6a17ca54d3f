-- Never run: see scripts/lint/types.sh.
local fastclass = require("fastclass")
local tracking = require("fastclass.tracking")

local Health = fastclass.Class(function() end)
fastclass.Class("Health") -- wrong
fastclass.addsetter(Health(), "current", 5) -- wrong
print(fastclass.install() + 1)
print(tracking.census()[1].name:upper())
print(tracking.census()[1].size) -- wrong
tracking.count("Health") -- wrong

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
