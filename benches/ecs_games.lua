-- One small game in each entity-component library, written as that library's manual shows.
--
-- Each has four systems, and returns these functions: spawn(x), despawn(entity), update(dt),
-- x_of(entity), ignite(entity), quench(entity), burned(), and settle(), which finishes deferred changes.
local games = {}

-- With `by_query`, the game moves its entities in a loop over a query, and not in a system.
function games.fastclass(ecs, by_query)
  local Class, world, burned = require("fastclass").Class, ecs.World(), 0
  local function vector(self, x, y)
    self.x, self.y = x, y
  end
  local function amount(self, value)
    self.amount = value
  end
  local Position, Velocity = Class(vector), Class(vector)
  local Health, Burning, Healing, Frozen = Class(amount), Class(amount), Class(amount), Class(amount)
  function Burning.Reset() end

  local moving = by_query and world:Query({ Position, Velocity, without = { Frozen } })
  if not moving then
    world:AddSystem({ Position, Velocity }, function(dt, position, velocity)
      position.x, position.y = position.x + velocity.x * dt, position.y + velocity.y * dt
    end)
  end
  world:AddSystem({ Health, Burning }, function(_, _, burning)
    burned = burned + burning.amount
  end)
  world:AddSystem({ Health, Healing }, error)
  world:AddSystem({ Velocity, Frozen }, error)

  local game = {}
  function game.spawn(x)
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
  function game.settle() end
  function game.burned()
    return burned
  end
  return game
end

games["tiny-ecs"] = function(tiny, by_query)
  local world, burned = tiny.world(), 0
  local function add_system(first, second, process)
    local filter = by_query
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
    burned = burned + entity.burning.amount
  end)
  add_system("health", "healing", error)
  add_system("velocity", "frozen", error)

  local game = {}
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
  function game.burned()
    return burned
  end
  return game
end

function games.concord(concord)
  local world, burned = concord.world(), 0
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
  add_system("position", "velocity", function(self, dt)
    for _, entity in ipairs(self.pool) do
      local position, velocity = entity.position, entity.velocity
      position.x, position.y = position.x + velocity.x * dt, position.y + velocity.y * dt
    end
  end)
  add_system("health", "burning", function(self)
    for _, entity in ipairs(self.pool) do
      burned = burned + entity.burning.amount
    end
  end)
  local function expect_none(self)
    assert(not self.pool[1])
  end
  add_system("health", "healing", expect_none)
  add_system("velocity", "frozen", expect_none)

  local game = {}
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
  function game.burned()
    return burned
  end
  return game
end

-- Its components are numbers in columns, and it has one world, so each game has fragments of its own.
function games.evolved(evolved)
  local x, y, speed_x, speed_y, health, burning, healing, frozen, group = evolved.id(9)
  local burned = 0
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
      burned = burned + amounts[row]
    end
  end, health, burning)
  add_system(error, health, healing)
  add_system(error, speed_x, frozen)

  local game = {}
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
  function game.burned()
    return burned
  end
  return game
end

return games
