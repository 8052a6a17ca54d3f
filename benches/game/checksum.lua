-- Sums up the state of the world in one line.
local entities = require("benches.game.entities")

local FIELDS = [[health.currenthealth health.maxhealth hunger.current sanity.current temperature.current
  moisture.moisture stackable.stacksize stackable.maxsize combat.target inventoryitem.owner
  locomotor.runspeed fueled.currentfuel perishable.perishremainingtime finiteuses.current armor.condition
  workable.workleft pickable.canbepicked]]

local function as_number(value)
  if type(value) == "string" then
    return _G.hash(value)
  elseif type(value) ~= "number" then
    return value and 1 or 0
  end
  return (value ~= value or math.abs(value) == math.huge) and -1 or value
end

local function mix_entity(mix, entity, inst)
  mix(inst.prefab)
  mix(entity.x)
  mix(entity.z)
  mix(inst.sg and inst.sg.currentstate and inst.sg.currentstate.name)
  local tags = 0
  for tag in next, entity.tags do
    tags = tags + _G.smallhash(tag)
  end
  mix(tags)
  for component, field in FIELDS:gmatch("(%a+)%.(%a+)") do
    if inst.components[component] then
      mix(inst.components[component][field])
    end
  end
  if inst.replica.stackable then
    mix(inst.replica.stackable:StackSize())
  end
end

return function()
  local sum, alive, hurt, fighting = 0, 0, 0, 0
  local function mix(value)
    sum = (sum * 31 + math.floor(as_number(value) * 1000 + 0.5)) % 4294967291
  end
  for _, entity in ipairs(entities.all) do
    local inst = _G.Ents[entity.guid]
    if inst then
      mix_entity(mix, entity, inst)
      local health, combat = inst.components.health, inst.components.combat
      alive = alive + 1
      hurt = hurt + (health and health:IsHurt() and 1 or 0)
      fighting = fighting + (combat and combat.target and 1 or 0)
    end
  end
  return ("entities %d hurt %d fighting %d checksum %.0f"):format(alive, hurt, fighting, sum)
end
