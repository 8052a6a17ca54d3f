-- Runs each scenario with memory running out at its Nth allocation, for each N. That must be a Lua
-- error, after which the scenario still works. It needs an interpreter built from hosts/host.c.
local fail_after = require("host").fail_after
local h = require("lua_tests.support.helpers")
local library = package.cpath:match("[^;]*"):gsub("%?", "fastclass")

local function nothing() end

local fastclass, tracking = require("fastclass"), require("fastclass.tracking")
local scenarios = {}

function scenarios.loading()
  debug.getregistry()["fastclass " .. fastclass._VERSION] = nil
  assert(assert(package.loadlib(library, "luaopen_fastclass"))().engine == fastclass.engine)
end

local Survivor = fastclass(nothing, nil, { prop = nothing })
local survivor = Survivor()

function scenarios.classes()
  local Child = fastclass(Survivor, function(self, value)
    self.a, self.b, self.unset, self.prop = value, value, nil, { value }
  end, { prop = nothing, other = nothing })
  fastclass.ReloadedClass(Child)
  for round = 1, 4 do
    local object = Child(round)
    survivor.prop, survivor[round] = object, {}
    fastclass.addsetter(object, "a", nothing)
    assert(object.a == round and object:is_a(Survivor) and survivor.prop.prop[1] == round)
    survivor[round] = nil
  end
end

-- Long enough for a first sample, instances from its key template, and then some that do not fit it.
function scenarios.presizing()
  local Shape = fastclass(function(self, is_large)
    self.a = 1
    if is_large then
      self.b, self.c, self.d, self.prop = 2, 3, 4, 5
    end
  end, nil, { prop = nothing })
  fastclass.ReloadedClass(Shape)
  for _ = 1, 34 do
    assert(Shape(true).prop == 5)
  end
  assert(fastclass.engine == "lua" or h.key_template(Shape).d)
  assert(Shape().a == 1 and Shape().b == nil)
end

function scenarios.tracking()
  tracking.start()
  scenarios.classes()
  tracking.stop()
  assert(tracking.report(tracking.census()):find("^count") and tracking.why(package) == "package")
end

local cocos, legacy = require("fastclass.cocos"), require("fastclass.cocos.legacy")

function scenarios.cocos()
  local Actor = legacy.class("Actor", { ctor = nothing, defaults = { { 1 }, speed = { 2 } } })
  local Hero = cocos.class("Hero", cocos.class("Events"), legacy.class("Knight", Actor))
  for _ = 1, 34 do
    local hero = Hero.new()
    assert(hero.defaults.speed[1] == 2 and cocos.iskindof(hero, "Knight") and Actor.new().class == Actor)
  end
end

local ecs = require("fastclass.ecs")
local Pooled = fastclass(nothing, nil, { prop = nothing })
Pooled.Reset, Pooled.Update, Pooled.pool_limit = nothing, nothing, 8

function scenarios.entities()
  local world, calls = ecs.World(), 0
  world:AddSystem({ Pooled }, function()
    calls = calls + 1
  end)
  for _ = 1, 3 do
    local entity = world:CreateEntity({ Properties = { at = { 0, 0 } } }, { Properties = { at = "1,2" } })
    entity:AddComponent(Pooled).prop = entity.Properties.at[2]
    world:Update(1)
    world:RemoveEntity(entity)
  end
  assert(calls == 3)
end

for _, name in ipairs({ "classes", "presizing", "tracking", "cocos", "entities", "loading" }) do
  local allowed, ran_out = 0, true
  while ran_out do
    collectgarbage()
    local succeeded, problem = pcall(function()
      fail_after(allowed)
      scenarios[name]()
    end)
    ran_out = fail_after()
    assert(succeeded or tostring(problem):find("not enough memory"), problem)
    scenarios[name]()
    allowed = allowed + 1
  end
  assert(allowed > 1, "the scenario never ran out of memory")
  print(
    ("%s, %s engine: %s survives running out of memory at each of %d allocations"):format(
      _VERSION,
      fastclass.engine,
      name,
      allowed - 1
    )
  )
end
