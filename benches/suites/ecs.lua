-- Other entity-component libraries against fastclass.ecs.
--
-- benches/ecs_games has one small game in each library, written as that library's manual shows. Given the library and
-- a workload's options, it returns spawn(x), despawn(entity), update(dt), draw(), x_of(entity), set_x(entity, x),
-- ignite(entity), quench(entity), sum(), and settle(), which finishes deferred changes. With the option `events`, moving
-- an entity also emits an event; only two of the libraries have those. The other libraries have just
-- one way to make an entity, so they ignore `at_once` and `pooled`.
local suites = require("benches.suites")

local WORKLOADS = [[
  local new_game, has_events = ...
  local function populated(count, options)
    local game, entities = new_game(options or {}), {}
    for position = 1, count do entities[position] = game.spawn(position * 7919 % 10007) end
    game.settle()
    return game, entities
  end

  local function iteration(count, by_query)
    local game, entities
    return function()
      if not game then game, entities = populated(count, { by_query = by_query }) end
      for _ = 1, 200000 / count do game.update(0.5) end
      return game.x_of(entities[count])
    end
  end

  -- A thousand entities catch fire, and are put out again.
  local function add_remove(count)
    local game, entities
    local function sweep(change)
      for position = 1, count, count / 1000 do change(entities[position]) end
      game.settle()
    end
    return function()
      if not game then
        game, entities = populated(count)
        sweep(game.ignite) game.update(0) sweep(game.quench) game.update(0)
      end
      for _ = 1, 10 do sweep(game.ignite) sweep(game.quench) end
      return game.sum()
    end
  end

  local function replacement(count)
    local game, entities
    return function()
      if not game then game, entities = populated(count) end
      for position = 1, count, count / 2000 do
        game.despawn(entities[position])
        entities[position] = game.spawn(position)
      end
      game.settle()
      return game.x_of(entities[1])
    end
  end

  -- One frame, in which `change` is made to some of 10,000 entities, all over the world.
  local function scattered(changes, options, change)
    local game, entities
    local turn = 0
    return function()
      if not game then game, entities = populated(10000, options) end
      for _ = 1, changes do
        turn = turn + 1
        change(game, entities, turn * 37 % 10000 + 1, turn)
      end
      game.settle()
      if options.sorted then game.draw() end
      return game.sum() + game.x_of(entities[38])
    end
  end

  local function events()
    local game
    return function()
      game = game or populated(1000, { events = true })
      local before = game.sum()
      for _ = 1, 20 do game.update(0.5) end
      return game.sum() - before
    end
  end

  local function replace(game, entities, place, turn)
    game.despawn(entities[place])
    entities[place] = game.spawn(turn)
  end

  local function move(game, entities, place, turn)
    game.set_x(entities[place], turn * 613 % 10007)
  end

  return {
    { "iterate", iteration(10000) },
    { "iterate_100k", iteration(100000) },
    { "query", iteration(10000, true) },
    { "add_remove", add_remove(10000) },
    { "add_remove_100k", add_remove(100000) },
    { "replace_in_order", replacement(10000) },
    { "replace", scattered(1000, {}, replace) },
    { "replace_at_once", scattered(1000, { at_once = true }, replace) },
    { "replace_pooled", scattered(1000, { pooled = true }, replace) },
    { "replace_with_callbacks", scattered(1000, { callbacks = true }, replace) },
    { "draw_in_order", scattered(50, { sorted = true }, move) },
    has_events and { "events", events() } or nil,
  }]]

local function contender(name, module)
  return suites.library(name, module, function(library)
    local game_of = require("benches.ecs_games." .. name)
    return suites.run(WORKLOADS, function(options)
      return game_of(library, options)
    end, name == "fastclass" or name == "concord")
  end)
end

return {
  contender("fastclass", "fastclass.ecs"),
  contender("tiny-ecs", "tiny"),
  contender("concord", "concord"),
  contender("evolved", "evolved"),
}
