-- A small game: each entity's components live on the server, and props keep a replica of them up
-- to date for clients. It is played with fastclass and with plain Lua, which must agree.
--
--   lua demo.lua [CLASS_LUA]
local ENTITIES, TICKS, ROUNDS = 500, 40, 7

local function define_entity(Class)
  local Replica = Class(function(self)
    self.messages = 0
  end)

  function Replica:Send(field, value)
    if self[field] ~= value then
      self[field], self.messages = value, self.messages + 1
    end
  end

  local function replicated(field)
    return function(component, value)
      component.inst.replica:Send(field, value)
    end
  end

  local Meter = Class(function(self, inst, max)
    self.inst = inst
    self.max, self.current = max, max
  end)

  function Meter:DoDelta(amount)
    self.current = math.max(0, math.min(self.max, self.current + amount))
  end

  function Meter:IsEmpty()
    return self.current <= 0 and not self.invincible
  end

  function Meter:GetPercent()
    return self.current / self.max
  end

  local Health = Class(Meter, Meter._ctor, { current = replicated("health"), max = replicated("maxhealth") })
  local Hunger = Class(Meter, Meter._ctor, { current = replicated("hunger"), max = replicated("maxhunger") })

  local Entity = Class(function(self, toughness)
    self.replica = Replica()
    self.health, self.hunger = Health(self, 20 + toughness), Hunger(self, 10 + toughness)
  end)

  function Entity:Update()
    local health, hunger = self.health, self.hunger
    hunger:DoDelta(-1)
    if hunger:IsEmpty() then
      health:DoDelta(-4)
    elseif hunger:GetPercent() > 0.5 and health:GetPercent() < 1 then
      health:DoDelta(1)
    end
    return not health:IsEmpty()
  end

  return Entity
end

local function play(Entity)
  local started, world, deaths, messages = os.clock(), {}, 0, 0
  for id = 1, ENTITIES do
    world[id] = Entity(id % 16)
  end
  for _ = 1, TICKS do
    for id, entity in ipairs(world) do
      if not entity:Update() then
        deaths, messages = deaths + 1, messages + entity.replica.messages
        world[id] = Entity(id % 16)
      end
    end
  end
  return os.clock() - started,
    ("%d starved, after sending %d updates to their replicas"):format(deaths, messages)
end

local fastclass = require("fastclass")
local players =
  { { name = ("fastclass (%s engine)"):format(fastclass.engine), Entity = define_entity(fastclass.Class) } }
if arg[1] then
  dofile(arg[1])
  players[2] = { name = "plain Lua", Entity = define_entity(rawget(_G, "Class")) }
end

for _ = 1, ROUNDS do
  for _, player in ipairs(players) do
    local seconds, outcome = play(player.Entity)
    player.seconds, player.outcome = math.min(seconds, player.seconds or math.huge), outcome
    assert(outcome == players[1].outcome, "the two games differ")
  end
end

print(("%d entities, %d ticks: %s"):format(ENTITIES, TICKS, players[1].outcome))
for _, player in ipairs(players) do
  print(("%-26s %6.1f ms"):format(player.name, player.seconds * 1000))
end
if players[2] then
  print(("fastclass is %.2f times as fast"):format(players[2].seconds / players[1].seconds))
end
