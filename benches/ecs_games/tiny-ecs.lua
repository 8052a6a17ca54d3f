-- The game of benches/suites/ecs.lua in tiny-ecs. Its components are plain tables, which is its fastest form.
return function(tiny, options)
  local world, sum = tiny.world(), 0
  local function add_system(first, second, process)
    local filter = options.by_query
      and first == "position"
      and tiny.requireAll(first, second, tiny.rejectAny("frozen"))
    world:addSystem(
      tiny.processingSystem({ filter = filter or tiny.requireAll(first, second), process = process })
    )
  end
  add_system("position", "velocity", function(_, entity, dt)
    local position, velocity = entity.position, entity.velocity
    position.x, position.y = position.x + velocity.x * dt, position.y + velocity.y * dt
  end)
  add_system("health", "burning", function(_, entity)
    sum = sum + entity.burning.amount
  end)
  add_system("health", "healing", error)
  add_system("velocity", "frozen", error)
  if options.callbacks then
    world:addSystem(tiny.system({
      filter = tiny.requireAll("position", "health"),
      onAdd = function()
        sum = sum + 3
      end,
      onRemove = function()
        sum = sum - 1
      end,
    }))
  end
  local drawn = options.sorted and world:addSystem(tiny.system({ filter = tiny.requireAll("position") }))
  local function by_x(a, b)
    return a.position.x < b.position.x
  end

  local game = {}
  function game.draw()
    table.sort(drawn.entities, by_x)
    for _, entity in ipairs(drawn.entities) do
      sum = (sum * 31 + entity.position.x) % 1000003
    end
  end
  function game.set_x(entity, x)
    entity.position.x = x
  end
  function game.spawn(x)
    return world:addEntity({
      position = { x = x, y = 0 },
      velocity = { x = 1, y = 2 },
      health = { amount = 100 },
    })
  end
  function game.despawn(entity)
    world:removeEntity(entity)
  end
  function game.update(dt)
    world:update(dt)
  end
  function game.x_of(entity)
    return entity.position.x
  end
  function game.ignite(entity)
    entity.burning = { amount = 1 }
    world:addEntity(entity)
  end
  function game.quench(entity)
    entity.burning = nil
    world:addEntity(entity)
  end
  function game.settle()
    world:refresh()
  end
  function game.sum()
    return sum
  end
  return game
end
