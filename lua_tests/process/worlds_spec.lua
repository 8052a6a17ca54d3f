local lua = require("lua_tests.support.process").lua

describe("a world that is dropped", function()
  -- LuaJIT's compiled code could keep them, and above all the first ones of a process.
  it("is collected", function()
    local output = lua([[
      local Class, ecs = require "fastclass", require "fastclass.ecs"
      local Mark, worlds = Class(function(self) self.x = 0 end), setmetatable({}, { __mode = "k" })
      local function nothing() end
      local function by_id(a, b) return a.id > b.id end
      Mark.Update, Mark.pool_limit = nothing, 1000
      local function play_a_level()
        local world = ecs.World()
        worlds[world] = true
        for _ = 1, 500 do world:CreateEntity():AddComponent(Mark) end
        local query, sorted = world:Query({ Mark }):OnRemoved(nothing), world:Query({ Mark }):SortBy(by_id)
        world:AddSystem({ Mark }, function(_, mark) mark.level = world end)
        for _ = 1, 5 do
          world:Update(1)
          for _, mark in sorted:Each() do mark.x = mark.x + 1 end
          for entity in query:Each() do
            world:RemoveEntity(entity)
            world:CreateEntity():AddComponent(Mark)
          end
        end
      end
      for _ = 1, 10 do play_a_level() end
      for _ = 1, 4 do collectgarbage() end
      print(next(worlds))]])
    assert.equal("nil\n", output)
  end)
end)
