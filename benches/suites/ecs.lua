-- Other entity-component libraries against fastclass.ecs.
local suites = require("benches.suites")

local WORKLOADS = [[
  local new_game = ...
  local function populated(count, by_query)
    local game, entities = new_game(by_query), {}
    for position = 1, count do entities[position] = game.spawn(position) end
    game.settle()
    return game, entities
  end

  local function iteration(count, by_query)
    local game, entities
    return function()
      if not game then game, entities = populated(count, by_query) end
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
      return game.burned()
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

  return {
    { "iterate_10k", iteration(10000) },
    { "iterate_100k", iteration(100000) },
    { "query_10k", iteration(10000, true) },
    { "add_remove_10k", add_remove(10000) },
    { "add_remove_100k", add_remove(100000) },
    { "replace_entities_10k", replacement(10000) },
  }]]

local function contender(name, module)
  return suites.library(name, module, function(library)
    local game_of = require("benches.ecs_games")[name]
    return suites.run(WORKLOADS, function(by_query)
      return game_of(library, by_query)
    end)
  end)
end

return {
  contender("fastclass", "fastclass.ecs"),
  contender("tiny-ecs", "tiny"),
  contender("concord", "concord"),
  contender("evolved", "evolved"),
}
