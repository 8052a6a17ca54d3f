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

local outcome

-- The best time of each player, in milliseconds.
local function race()
  local best = {}
  for _ = 1, ROUNDS do
    for position, player in ipairs(players) do
      local seconds, own_outcome = play(player.Entity)
      best[position], outcome = math.min(seconds * 1000, best[position] or math.huge), outcome or own_outcome
      assert(own_outcome == outcome, "the games differ")
    end
  end
  return best
end

local without_heap = race()
local has_heap, why_not = require("fastclass.heap").enable()
local with_heap = has_heap and race()

print(("%d entities, %d ticks: %s"):format(ENTITIES, TICKS, outcome))
print(("%-26s %9s %9s"):format("", "heap off", "heap on"))
for position, player in ipairs(players) do
  local second = with_heap and ("%6.1f ms"):format(with_heap[position]) or why_not
  print(("%-26s %6.1f ms %s"):format(player.name, without_heap[position], second))
end
if players[2] then
  local second = with_heap and (", and %.2f with its heap"):format(without_heap[2] / with_heap[1]) or ""
  print(("fastclass is %.2f times as fast%s"):format(without_heap[2] / without_heap[1], second))
end
