-- The game of benches/suites/ecs.lua in evolved.lua. Its components are numbers in columns.
-- It has one world, so each game has fragments of its own.
return function(evolved, options)
  local x, y, speed_x, speed_y, health, burning, healing, frozen, group = evolved.id(9)
  local sum = 0
  local function add_system(execute, ...)
    evolved.builder():group(group):include(...):execute(execute):build()
  end
  add_system(function(chunk, _, count, dt)
    local xs, ys, speeds_x, speeds_y = chunk:components(x, y, speed_x, speed_y)
    for row = 1, count do
      xs[row], ys[row] = xs[row] + speeds_x[row] * dt, ys[row] + speeds_y[row] * dt
    end
  end, x, y, speed_x, speed_y)
  add_system(function(chunk, _, count)
    local amounts = chunk:components(burning)
    for row = 1, count do
      sum = sum + amounts[row]
    end
  end, health, burning)
  add_system(error, health, healing)
  add_system(error, speed_x, frozen)
  if options.callbacks then
    evolved.set(health, evolved.ON_INSERT, function()
      sum = sum + 3
    end)
    evolved.set(health, evolved.ON_REMOVE, function()
      sum = sum - 1
    end)
  end
  local drawn, x_of = evolved.builder():include(x):build(), {}
  local function by_x(a, b)
    return x_of[a] < x_of[b]
  end

  local game = {}
  -- It has no order of its own, so the game sorts a list of the entities.
  function game.draw()
    local order = {}
    for chunk, entities, count in evolved.execute(drawn) do
      local xs = chunk:components(x)
      for row = 1, count do
        order[#order + 1], x_of[entities[row]] = entities[row], xs[row]
      end
    end
    table.sort(order, by_x)
    for _, entity in ipairs(order) do
      sum = (sum * 31 + x_of[entity]) % 1000003
    end
  end
  function game.set_x(entity, value)
    evolved.set(entity, x, value)
  end
  function game.spawn(start)
    return evolved.spawn({ [x] = start, [y] = 0, [speed_x] = 1, [speed_y] = 2, [health] = 100 })
  end
  function game.despawn(entity)
    evolved.destroy(entity)
  end
  function game.update(dt)
    evolved.process_with(group, dt)
  end
  function game.x_of(entity)
    return evolved.get(entity, x)
  end
  function game.ignite(entity)
    evolved.set(entity, burning, 1)
  end
  function game.quench(entity)
    evolved.remove(entity, burning)
  end
  function game.settle() end
  function game.sum()
    return sum
  end
  return game
end
