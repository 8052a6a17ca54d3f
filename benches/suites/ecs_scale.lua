-- The same number of operations in a world of 10,000 entities, and in one of 100,000.
local suites = require("benches.suites")
local Class, ecs = require("fastclass").Class, require("fastclass.ecs")

local WORKLOADS = [[
  local Class, ecs, count = ...
  local function new_type() return Class(function(self) self.value = 1 end) end
  local Common, Rare = new_type(), new_type()
  local world, entities, loaded, last_type, sum = ecs.World(), {}, nil, nil, 0
  world:AddSystem({ Common }, function(_, common) sum = sum + common.value end, "all")
  world:AddSystem({ Common, Rare }, function(_, _, rare) sum = sum + rare.value end, "few")

  local function populate()
    for position = 1, count do
      entities[position] = world:CreateEntity()
      entities[position]:AddComponent(Common)
      if position <= 1000 then entities[position]:AddComponent(Rare) end
    end
    loaded = world:CreateEntity()
    for _ = 1, count / 1000 do
      last_type = new_type()
      loaded:AddComponent(last_type)
    end
  end

  local function workload(name, work)
    return { name, function()
      if not loaded then populate() end
      sum = 0
      work()
      return sum
    end }
  end

  return {
    workload("update_all_matching", function() for _ = 1, 200000 / count do world:Run("all") end end),
    workload("update_1k_matching", function() for _ = 1, 200 do world:Run("few") end end),
    workload("get_on_1k_entities", function()
      for _ = 1, 200 do for position = 1, 1000 do sum = sum + entities[position]:GetComponent(Common).value end end
    end),
    workload("get_on_every_entity", function()
      for _ = 1, 200000 / count do for position = 1, count do sum = sum + entities[position]:GetComponent(Common).value end end
    end),
    workload("get_last_of_10_or_100", function()
      for _ = 1, 200000 do sum = sum + loaded:GetComponent(last_type).value end
    end),
  }]]

local function contender(name, count)
  return {
    name,
    function()
      return suites.run(WORKLOADS, Class, ecs, count)
    end,
  }
end

return { contender("fastclass-10k", 10000), contender("fastclass-100k", 100000) }
