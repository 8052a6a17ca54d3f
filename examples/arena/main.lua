-- Templates, components, systems, pools, a native twin, drawing, saving and tracking together.
-- Run it with `make arena`.
local Class = require("fastclass").Class
local class = require("fastclass.cocos").class
local ecs = require("fastclass.ecs")
local template = require("fastclass.template")
local tracking = require("fastclass.tracking")
local new_timer = require("timer")

tracking.start()
local world = ecs.World()

-- A cocos2d-x class.
local Body = class("Body")
function Body:ctor(at, speed)
  self.x, self.speed = at.x, speed
end

-- A class with props.
local Health = Class(
  function(self, points)
    self.points = points
  end,
  nil,
  {
    points = function(self, points)
      if points <= 0 then
        world:RemoveEntity(self.entity)
      end
    end,
  }
)

-- A pooled class, with one at most on each entity, whose countdown is in C.
local Burning = Class(function(self, seconds)
  self.native_twin = new_timer(seconds)
end)
Burning.unique = true
function Burning:Awake()
  print(self.entity.id .. " catches fire")
end
function Burning:Update()
  if self.native_twin:SecondsLeft() <= 0 then
    print(self.entity.id .. " stops burning")
    self.entity:RemoveComponent(self)
  end
end
function Burning:Reset()
  self.native_twin = nil
end

local Orc = { Properties = { health = 10, speed = 1 }, PropertiesInstance = { at = { x = 0, y = 0 } } }
function Orc:OnSpawn()
  self:AddComponent(Body, self.PropertiesInstance.at, self.Properties.speed)
  self:AddComponent(Health, self.Properties.health)
end
function Orc:OnDestroy()
  print(self.id .. " falls at " .. self:GetComponent(Body).x)
end
template.archetype(Orc, "Chief", { health = "50" })

local FIRE = 5
world:AddSystem({ Body }, function(dt, body)
  local before = body.x
  body.x = before + body.speed * dt
  if before < FIRE and body.x >= FIRE then
    body.entity:AddComponent(Burning, 3)
  end
end)
world:AddSystem({ Health, Burning }, function(dt, health)
  health.points = health.points - 4 * dt
end)

-- As a level file has them: text, with a mistake.
for _, placed in ipairs({
  { id = "scout", Properties = { speed = " 2.0 ", helth = "99" } },
  { id = "chief", archetype = "Chief", PropertiesInstance = { at = "-1, 0" } },
}) do
  local _, skipped = world:CreateEntity(Orc, placed)
  for _, path in ipairs(skipped) do
    print(placed.id .. " has no " .. path)
  end
end

-- What is further left is drawn first.
local drawn = world:Query({ Body }):SortBy(function(a, b)
  return a:GetComponent(Body).x < b:GetComponent(Body).x
end)
world:AddSystem(nil, function(title)
  print("-- " .. title)
end, "draw")
world:AddSystem(drawn, function(_, body)
  print(("%s at %g"):format(body.entity.id, body.x))
end, "draw")

-- A saved game is the game's own plain data, which any serializer can write.
local function save()
  local saved = {}
  for position, entity in ipairs(world:Entities()) do
    local entry = { id = entity.id, archetype = entity.archetype, speed = entity.Properties.speed }
    for _, component in ipairs(world:Components(entity)) do
      if component.class == Body then
        entry.x = component.x
      elseif Health.is_instance(component) then
        entry.health = component.points
      elseif Burning.is_instance(component) then
        entry.burning = component.native_twin:SecondsLeft()
      end
    end
    saved[position] = entry
  end
  return saved
end

local function restore(saved)
  for _, entry in ipairs(saved) do
    local entity = world:CreateEntity(Orc, {
      id = entry.id,
      archetype = entry.archetype,
      Properties = { speed = entry.speed, health = entry.health },
      PropertiesInstance = { at = { x = entry.x } },
    })
    if entry.burning then
      entity:AddComponent(Burning, entry.burning)
    end
  end
end

local function play(seconds, title)
  for _ = 1, seconds do
    world:Update(1)
  end
  world:Run("draw", title)
end

play(4, "saved")
local saved = save()
play(6, "later")

-- A restart keeps the systems and the queries.
world:Clear()
play(0, "restarted")
restore(saved)
play(0, "loaded")
play(6, "later again")
print(tracking.report(tracking.census()))
