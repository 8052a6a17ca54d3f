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
Burning.unique, Burning.pool_limit = true, 64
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

local Grave = Class(function(self, name)
  self.name = name
end)
world:Query({ Body, Grave }):OnAdded(function(entity, body, grave)
  print(("grave %d, for %s, is dug at %g"):format(entity.id, grave.name, body.x))
end)

local Orc = { Properties = { health = 10, speed = 1 }, PropertiesInstance = { at = { x = 0, y = 0 } } }
function Orc:OnSpawn()
  self:AddComponent(Body, self.PropertiesInstance.at, self.Properties.speed)
  self:AddComponent(Health, self.Properties.health)
end
function Orc:OnDestroy()
  local x = self:GetComponent(Body).x
  print(self.id .. " falls at " .. x)
  -- The grave appears once the frame is over, so no system of this frame sees it.
  if self:GetComponent(Health).points <= 0 then
    world:Defer(function()
      world:Spawn(Body.new({ x = x }, 0), Grave(self.id))
    end)
  end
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
  print(("%s at %g"):format(tostring(body.entity), body.x))
end, "draw")

-- A saved game is the game's own plain data, which any serializer can write.
local function save()
  local saved = { highest_id = 0 }
  for position, entity in ipairs(world:Entities()) do
    local body, health = entity:GetComponent(Body), entity:GetComponent(Health)
    local burning, grave = entity:GetComponent(Burning), entity:GetComponent(Grave)
    saved[position] = {
      id = entity.id,
      archetype = entity.archetype,
      x = body.x,
      speed = body.speed,
      health = health and health.points,
      burning = burning and burning.native_twin:SecondsLeft(),
      grave_of = grave and grave.name,
    }
    saved.highest_id = math.max(saved.highest_id, tonumber(entity.id) or 0)
  end
  return saved
end

local function restore(saved)
  world:ReserveIds(saved.highest_id)
  for _, entry in ipairs(saved) do
    if entry.grave_of then
      local grave = world:CreateEntity(nil, { id = entry.id })
      grave:AddComponent(Body, entry, 0)
      grave:AddComponent(Grave, entry.grave_of)
    else
      local orc = world:CreateEntity(Orc, {
        id = entry.id,
        archetype = entry.archetype,
        Properties = { speed = entry.speed, health = entry.health },
        PropertiesInstance = { at = { x = entry.x } },
      })
      if entry.burning then
        orc:AddComponent(Burning, entry.burning)
      end
    end
  end
end

local function play(seconds, title)
  for _ = 1, seconds do
    world:Update(1)
  end
  world:Run("draw", title)
end

play(5, "saved")
local saved = save()
play(5, "later")

-- A restart keeps the systems and the queries.
world:Clear()
play(0, "restarted")
restore(saved)
play(0, "loaded")
play(5, "later again")
print(tracking.report(tracking.census()))
