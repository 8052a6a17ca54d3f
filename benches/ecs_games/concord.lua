-- The game of benches/suites/ecs.lua in Concord.
return function(concord, options)
  local world, sum = concord.world(), 0
  concord.entity.SERIALIZE_BY_DEFAULT = false
  if not concord.components.has("position") then
    for _, name in ipairs({ "position", "velocity" }) do
      concord.component(name, function(self, x, y)
        self.x, self.y = x, y
      end)
    end
    for _, name in ipairs({ "health", "burning", "healing", "frozen" }) do
      concord.component(name, function(self, value)
        self.amount = value
      end)
    end
  end
  local function add_system(first, second, update)
    local system = concord.system({ pool = { first, second } })
    system.update = update
    world:addSystem(system)
  end
  if options.events then
    local system = concord.system({})
    function system.hit(_, position)
      sum = sum + position.y + 1
    end
    world:addSystem(system)
    add_system("position", "velocity", function(self)
      for _, entity in ipairs(self.pool) do
        world:emit("hit", entity.position)
      end
    end)
  else
    add_system("position", "velocity", function(self, dt)
      for _, entity in ipairs(self.pool) do
        local position, velocity = entity.position, entity.velocity
        position.x, position.y = position.x + velocity.x * dt, position.y + velocity.y * dt
      end
    end)
  end
  add_system("health", "burning", function(self)
    for _, entity in ipairs(self.pool) do
      sum = sum + entity.burning.amount
    end
  end)
  local function expect_none(self)
    assert(not self.pool[1])
  end
  add_system("health", "healing", expect_none)
  add_system("velocity", "frozen", expect_none)
  if options.callbacks then
    local system = concord.system({ pool = { "position", "health" } })
    function system:init()
      function self.pool.onAdded()
        sum = sum + 3
      end
      function self.pool.onRemoved()
        sum = sum - 1
      end
    end
    world:addSystem(system)
  end
  if options.sorted then
    local system = concord.system({ pool = { "position" } })
    local function by_x(a, b)
      return a.position.x < b.position.x
    end
    function system:draw()
      self.pool:sort(by_x)
      for _, entity in ipairs(self.pool) do
        sum = (sum * 31 + entity.position.x) % 1000003
      end
    end
    world:addSystem(system)
  end

  local game = {}
  function game.draw()
    world:emit("draw")
  end
  function game.set_x(entity, x)
    entity.position.x = x
  end
  function game.spawn(x)
    return concord.entity(world):give("position", x, 0):give("velocity", 1, 2):give("health", 100)
  end
  function game.despawn(entity)
    entity:destroy()
  end
  function game.update(dt)
    world:emit("update", dt)
  end
  function game.x_of(entity)
    return entity.position.x
  end
  function game.ignite(entity)
    entity:give("burning", 1)
  end
  function game.quench(entity)
    entity:remove("burning")
  end
  function game.settle()
    world:__flush()
  end
  function game.sum()
    return sum
  end
  return game
end
