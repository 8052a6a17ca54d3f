local h = require("lua_tests.support.helpers")
local ecs, cocos, legacy, fastclass = h.part("ecs"), h.part("cocos"), h.part("cocos.legacy"), h.subject()

local function construct(self, power)
  self.power, self.left = power, power
end

local function with_ctor(class)
  class.ctor = construct
  return class
end

local DIALECTS = {
  Class = function()
    return fastclass.Class(construct)
  end,
  ["Class with props"] = function()
    return fastclass.Class(construct, nil, { power = h.nothing, unset = h.nothing })
  end,
  cocos = function()
    return with_ctor(cocos.class("C"))
  end,
  legacy = function()
    return with_ctor(legacy.class("C"))
  end,
}

local function pooled(Type)
  Type.pool_limit = 1024
  return Type, ecs.World():CreateEntity()
end

for dialect, new_type in pairs(DIALECTS) do
  describe("a pooled component of " .. dialect, function()
    it("is reused, and shows nothing of its earlier life", function()
      local Type, entity = pooled(new_type())
      local used = entity:AddComponent(Type, 1)
      local keys = h.sorted_keys(used)
      used.scar, used.unset, used[1], used[used] = true, true, true, true
      entity:RemoveComponent(used)
      entity.world:Update(1)
      local reused = entity:AddComponent(Type, 2)
      assert.is_true(rawequal(used, reused) and reused.power == 2 and reused.unset == nil)
      assert.same(keys, h.sorted_keys(reused))
    end)

    it("stays as it was until the next outermost run begins", function()
      local Type, entity = pooled(new_type())
      local world, halves = entity.world, {}
      world:AddSystem({ Type }, function(_, rock)
        world:RemoveEntity(rock.entity)
        world:Run("inner")
        for position = 1, 2 do
          halves[position] = world:CreateEntity():AddComponent(Type, rock.power / 2).power
        end
      end)
      entity:AddComponent(Type, 8)
      world:Update(1)
      assert.same({ 4, 4 }, halves)
    end)

    it("is not reused if its metatable was changed", function()
      local Type, entity = pooled(new_type())
      local used = entity:AddComponent(Type, 1)
      entity:RemoveComponent(setmetatable(used, { __index = { Reset = h.nothing, scar = true } }))
      entity.world:Update(1)
      assert.is_nil(entity:AddComponent(Type, 2).scar)
    end)

    it("allocates nothing once warm #slow", function()
      local Type, first = pooled(new_type())
      local world, entities = first.world, { first }
      Type.Awake, Type.Update, Type.OnDetach = h.nothing, h.nothing, h.nothing
      world:AddSystem({ Type }, h.nothing)
      for position = 2, 100 do
        entities[position] = world:CreateEntity()
      end
      local function churn()
        for round = 1, 20 do
          for position = 1, 100 do
            entities[position]:AddComponent(Type, round)
          end
          world:Update(1)
          for position = 1, 100 do
            entities[position]:RemoveComponent(entities[position]:GetComponent(Type))
          end
        end
      end
      -- Compiling a trace allocates too.
      local jit = rawget(_G, "jit") or { on = h.nothing, off = h.nothing }
      jit.off()
      churn()
      h.collect()
      collectgarbage("stop")
      -- A collection shrinks the stack, which the first pass grows again.
      local grown
      for _ = 1, 2 do
        local before = collectgarbage("count")
        churn()
        grown = collectgarbage("count") - before
      end
      collectgarbage("restart")
      jit.on()
      assert.equal(0, grown)
    end)
  end)
end

describe("a pool", function()
  it("restores the slots of props, and starts their setters from nil", function()
    local setter, calls = h.recorder()
    local Type, entity = pooled(fastclass.Class(construct, nil, { power = setter, unset = setter }))
    local used = entity:AddComponent(Type, 1)
    fastclass.makereadonly(used, "power")
    fastclass.makereadonly(used, "left")
    fastclass.removesetter(used, "unset")
    entity:RemoveComponent(used)
    entity.world:Update(1)
    assert.equal(used, entity:AddComponent(Type, 2))
    assert.same({ power = { 2, setter }, unset = { nil, setter } }, used._)
    assert.is_true(calls[2][2] == 2 and calls[2][3] == nil)
  end)

  it("keeps no more than pool_limit, and calls Reset for each", function()
    local Type, entity = pooled(DIALECTS.Class())
    local resets
    Type.Reset, resets = h.recorder()
    Type.pool_limit, Type.multiple = 2, true
    local was_used, reused = {}, 0
    for _ = 1, 5 do
      was_used[entity:AddComponent(Type)] = true
    end
    for component in pairs(was_used) do
      entity:RemoveComponent(component)
    end
    entity.world:Run("draw")
    for _ = 1, 5 do
      reused = reused + (was_used[entity:AddComponent(Type)] and 1 or 0)
    end
    assert.same({ 2, 5 }, { reused, #resets })
  end)

  it("is only for types with a pool_limit above 0, whose instances are the class's own making", function()
    local function create()
      return {}
    end
    local entity, with_reset, switched_off = ecs.World():CreateEntity(), DIALECTS.Class(), DIALECTS.Class()
    with_reset.Reset, switched_off.pool_limit = h.nothing, 0
    for _, Type in ipairs({
      with_reset,
      switched_off,
      pooled(cocos.class("C", create)),
      (pooled(legacy.class("C", create))),
    }) do
      local used = entity:AddComponent(Type)
      entity:RemoveComponent(used)
      entity.world:Update(1)
      assert.is_true(entity:AddComponent(Type) ~= used)
    end
  end)

  it("constructs anew for a library that only looks like Class", function()
    local Type = { is_a = h.nothing, pool_limit = 8 }
    Type.__index = Type
    setmetatable(Type, {
      __call = function(_, power)
        return setmetatable({ power = power }, Type)
      end,
    })
    local entity = ecs.World():CreateEntity()
    entity:RemoveComponent(entity:AddComponent(Type, 1))
    entity.world:Update(1)
    assert.equal(2, entity:AddComponent(Type, 2).power)
  end)

  it("makes a second removal harmless", function()
    local Type, entity = pooled(DIALECTS.Class())
    local haste = entity:AddComponent(Type, "haste")
    entity:RemoveComponent(haste)
    entity:AddComponent(Type, "shield")
    entity:RemoveComponent(haste)
    assert.equal("shield", entity:GetComponent(Type).power)
  end)

  it("follows the props and the constructor that a hot reload has given the class", function()
    local function define(version)
      return fastclass.Class(
        function(self)
          self.hp, self.made_by = 1, version
        end,
        nil,
        {
          hp = function(self)
            self.heard_by = version
          end,
        }
      )
    end
    local Type, entity = pooled(define(1))
    local used = entity:AddComponent(Type)
    entity:RemoveComponent(used)
    entity.world:Update(1)
    local fresh = define(2)
    Type._ctor, getmetatable(Type).__call = fresh._ctor, getmetatable(fresh).__call
    assert.is_true(entity:AddComponent(Type) == used and used.heard_by == 2 and used.made_by == 2)
  end)

  it("does not hand out a component that the program has spawned again", function()
    local Type, entity = pooled(DIALECTS.Class())
    local used = entity:AddComponent(Type, "kept")
    entity:RemoveComponent(used)
    entity.world:Update(1)
    entity.world:Spawn(used)
    assert.is_true(entity:AddComponent(Type, "new") ~= used and used.power == "kept")
  end)

  it("begins a frame again after a system has raised", function()
    local Type, entity = pooled(DIALECTS.Class())
    entity.world:AddSystem(nil, error, "broken")
    h.error_of(entity.world.Run, entity.world, "broken")
    local used = entity:AddComponent(Type)
    entity:RemoveComponent(used)
    entity.world:Run("draw")
    assert.equal(used, entity:AddComponent(Type))
  end)

  it("refuses a pool_limit that is no number", function()
    local Type, entity = pooled(DIALECTS.Class())
    Type.pool_limit = true
    assert.matches("pool_limit must be a number", h.error_of(entity.AddComponent, entity, Type))
  end)
end)
