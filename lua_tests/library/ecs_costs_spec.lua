-- What a world keeps and how much it works, counted in bytes, objects and instructions.
local h = require("lua_tests.support.helpers")
local ecs, fastclass = h.part("ecs"), h.subject()
local jit = rawget(_G, "jit") or { on = h.nothing, off = h.nothing, flush = h.nothing }

local world, A

local function new_type()
  return fastclass.Class(function(self)
    self.x = 0
  end)
end

local function start()
  world, A = ecs.World(), new_type()
end

local function populate(count)
  for _ = 1, count do
    world:CreateEntity():AddComponent(A)
  end
end

-- In hundreds. Compiled code calls no hook.
local function instructions_of(action)
  local count = 0
  jit.off()
  jit.flush()
  debug.sethook(function()
    count = count + 1
  end, "", 100)
  action()
  debug.sethook()
  jit.on()
  return count
end

local function count_of(set)
  return #h.sorted_keys(set)
end

describe("a world's work #slow", function()
  before_each(start)

  it("does not grow with the queries that were made and dropped", function()
    local function churn()
      for _ = 1, 200 do
        world:RemoveEntity(world:Spawn(A()))
      end
    end
    world:Query({ A })
    local before = instructions_of(churn)
    collectgarbage("stop")
    for _ = 1, 600 do
      world:Query({ A }):Each()()
    end
    local after = instructions_of(churn)
    collectgarbage("restart")
    assert.is_true(after < 2 * before)
  end)

  it("is linear when a query's first entity is taken again and again", function()
    local function drain(count)
      start()
      populate(count)
      local query = world:Query({ A })
      return instructions_of(function()
        while query:Count() > 0 do
          world:RemoveEntity((query:Each()()))
        end
      end)
    end
    assert.is_true(drain(5000) < 12 * drain(500))
  end)

  it("is linear in the systems that it adds and removes", function()
    local function add_and_remove(count)
      start()
      return instructions_of(function()
        local systems = {}
        for position = 1, count do
          systems[position] = world:AddSystem({ A }, h.nothing)
        end
        populate(1)
        for _, system in ipairs(systems) do
          world:RemoveSystem(system)
        end
      end)
    end
    assert.is_true(add_and_remove(1000) < 15 * add_and_remove(100))
  end)

  it("and its memory are linear with 40 optional types and 100 systems", function()
    local function play(count)
      local types, state, instructions = {}, 1, nil
      local function random_type()
        state = state * 48271 % 2147483647
        return types[state % 40 + 1]
      end
      start()
      for position = 1, 40 do
        types[position] = new_type()
        types[position].unique = true
      end
      for position = 1, 100 do
        world:AddSystem(
          { types[position % 40 + 1], types[(position + 1 + position % 7) % 40 + 1] },
          h.nothing
        )
      end
      local bytes = h.bytes_kept(function()
        instructions = instructions_of(function()
          for _ = 1, count do
            local entity = world:CreateEntity()
            for _ = 1, 8 do
              entity:AddComponent(random_type())
            end
            entity:RemoveComponent(random_type())
          end
        end)
      end)
      return instructions, bytes
    end
    local few_instructions, few_bytes = play(200)
    local instructions, bytes = play(1600)
    assert.is_true(instructions < 10 * few_instructions and bytes < 10 * few_bytes)
  end)

  it("compares each entity about once when few have moved in a sorted query", function()
    local comparisons = 0
    populate(1000)
    local query = world:Query({ A }):SortBy(function(a, b)
      comparisons = comparisons + 1
      return a:GetComponent(A).x < b:GetComponent(A).x
    end)
    for entity, a in query:Each() do
      a.x = entity.id * 7919 % 1009
    end
    query:Each()
    for id = 100, 1000, 100 do
      world:GetEntity(id):GetComponent(A).x = id
    end
    populate(5)
    comparisons = 0
    query:Each()
    assert.is_true(comparisons < 1400)
  end)
end)

describe("a world's memory #slow", function()
  before_each(start)

  it("keeps nothing of removed queries", function()
    populate(5)
    assert.is_true(h.bytes_kept(function()
      for _ = 1, 2000 do
        world:RemoveQuery(world:Query({ A }):OnAdded(h.nothing))
      end
    end) < 50000)
  end)

  it("does not grow behind a system that raised and was paused", function()
    local system = world:AddSystem({ A }, error)
    populate(1)
    h.error_of(world.Update, world, 1)
    world:PauseSystem(system)
    assert.is_true(h.bytes_kept(function()
      for _ = 1, 20000 do
        local entity = world:Spawn(A())
        world:Update(1)
        world:RemoveEntity(entity)
      end
    end) < 50000)
  end)

  it("keeps no class that has been reloaded", function()
    local entity, old = world:CreateEntity(), setmetatable({}, { __mode = "k" })
    for round = 1, 100 do
      local Type = new_type()
      Type.pool_limit, old[Type] = round % 2 * 8, true
      entity:RemoveComponent(entity:AddComponent(Type))
      fastclass.ReloadedClass(Type)
    end
    for _ = 1, 1100 do
      world:Update(1)
    end
    h.collect()
    assert.is_true(count_of(old) < 5)
  end)
end)

describe("a world's memory", function()
  before_each(start)

  h.it_if(h.is_puc51, "the figure is for Lua 5.1", it, pending)(
    "is at most 450 bytes for an entity of three components",
    function()
      local B, C = new_type(), new_type()
      world:AddSystem({ A, B }, h.nothing)
      local bytes = h.bytes_kept(function()
        for _ = 1, 10000 do
          world:Spawn(A(), B(), C())
        end
        world:GetEntity(1)
      end)
      -- A component of two fields is 144 bytes.
      assert.is_true(bytes / 10000 - 3 * 144 <= 450)
    end
  )
end)

-- The Lua loops give the same results, so only the count of the VM's instructions shows which has run.
describe("the direct engine", function()
  local it_if_direct = h.it_if(h.presizes(), "only it has native loops", it, pending)
  local ROWS = 1000

  before_each(function()
    start()
    populate(ROWS)
  end)

  it_if_direct("runs a system without a VM instruction for each row", function()
    world:AddSystem({ A }, rawequal)
    assert.is_true(instructions_of(function()
      world:Update(1)
    end) * 100 < ROWS)
  end)

  it_if_direct("gives a query's rows for little more than the instructions of the caller's loop", function()
    local query, count = world:Query({ A }), 0
    local instructions = 100
      * instructions_of(function()
        for _ in query:Each() do
          count = count + 1
        end
      end)
    assert.same({ ROWS, true }, { count, instructions < 10 * ROWS })
  end)
end)
