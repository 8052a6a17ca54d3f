-- The game of benches/suites/ecs.lua in fastclass.ecs.
return function(ecs, options)
  local Class, world, sum = require("fastclass").Class, ecs.World(), 0
  local function vector(self, x, y)
    self.x, self.y = x, y
  end
  local function amount(self, value)
    self.amount = value
  end
  local Position, Velocity = Class(vector), Class(vector)
  local Health, Burning, Healing, Frozen = Class(amount), Class(amount), Class(amount), Class(amount)
  for _, Type in ipairs(options.pooled and { Position, Velocity, Health } or { Burning }) do
    Type.pool_limit = 4096
  end

  local moving = options.by_query and world:Query({ Position, Velocity, without = { Frozen } })
  if options.events then
    world:AddSystem(nil, function(position)
      sum = sum + position.y + 1
    end, "hit")
    world:AddSystem({ Position, Velocity }, function(_, position)
      world:Run("hit", position)
    end)
  elseif not moving then
    world:AddSystem({ Position, Velocity }, function(dt, position, velocity)
      position.x, position.y = position.x + velocity.x * dt, position.y + velocity.y * dt
    end)
  end
  world:AddSystem({ Health, Burning }, function(_, _, burning)
    sum = sum + burning.amount
  end)
  world:AddSystem({ Health, Healing }, error)
  world:AddSystem({ Velocity, Frozen }, error)
  if options.callbacks then
    world
      :Query({ Position, Health })
      :OnAdded(function()
        sum = sum + 3
      end)
      :OnRemoved(function()
        sum = sum - 1
      end)
  end
  local drawn = options.sorted
    and world:Query({ Position }):SortBy(function(a, b)
      return a:GetComponent(Position).x < b:GetComponent(Position).x
    end)

  local game = {}
  function game.draw()
    for _, position in drawn:Each() do
      sum = (sum * 31 + position.x) % 1000003
    end
  end
  function game.set_x(entity, x)
    entity:GetComponent(Position).x = x
  end
  function game.spawn(x)
    if options.at_once then
      return world:Spawn(Position(x, 0), Velocity(1, 2), Health(100))
    end
    local entity = world:CreateEntity()
    entity:AddComponent(Position, x, 0)
    entity:AddComponent(Velocity, 1, 2)
    entity:AddComponent(Health, 100)
    return entity
  end
  function game.despawn(entity)
    world:RemoveEntity(entity)
  end
  function game.update(dt)
    if moving then
      for _, position, velocity in moving:Each() do
        position.x, position.y = position.x + velocity.x * dt, position.y + velocity.y * dt
      end
    end
    world:Update(dt)
  end
  function game.x_of(entity)
    return entity:GetComponent(Position).x
  end
  function game.ignite(entity)
    entity:AddComponent(Burning, 1)
  end
  function game.quench(entity)
    entity:RemoveComponent(entity:GetComponent(Burning))
  end
  -- A frame without systems, after which pools reuse what was removed.
  function game.settle()
    world:Run("settle")
  end
  function game.sum()
    return sum
  end
  return game
end
