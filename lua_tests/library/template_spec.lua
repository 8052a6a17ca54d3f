local h = require("lua_tests.support.helpers")
local template, tracking, Class = h.part("template"), h.part("tracking"), h.subject().Class

local Door

local function new_door()
  Door = {
    Properties = {
      mass = 40,
      range = 2.5,
      locked = false,
      label = "door",
      Rotation = { speed = 200, axis = { x = 0, y = 0, z = 1 } },
      size = { 1, 2 },
      tint = { r = 1, g = 1, b = 1, a = 1 },
    },
    PropertiesInstance = { group = 0 },
  }
end

local function properties_with(overrides)
  return template.spawn(Door, { Properties = overrides }).Properties
end

describe("template.spawn", function()
  before_each(new_door)

  it("shares the script, and sees later changes to it", function()
    local door = template.spawn(Door, { id = 7 })
    Door.Open = print
    assert.same({ "Properties", "PropertiesInstance", "id" }, h.sorted_keys(door))
    assert.is_true(door.id == 7 and door.Open == print)
  end)

  it("gives each instance its own copy of every default", function()
    for round = 1, 30 do
      local door = template.spawn(Door)
      assert.same(Door.Properties, door.Properties)
      assert.same({ group = 0 }, door.PropertiesInstance)
      door.Properties.Rotation.axis.x, door.PropertiesInstance.group = -1, -1
      Door.Properties.mass = round
    end
    assert.equal(0, Door.Properties.Rotation.axis.x)
  end)

  it("gives empty tables where the script has none", function()
    local first, second = template.spawn({}), template.spawn({})
    assert.same({ {}, {} }, { first.Properties, first.PropertiesInstance })
    assert.is_true(first.Properties ~= second.Properties)
  end)

  it("copies defaults that are inherited", function()
    local Gate = setmetatable(
      { Properties = setmetatable({ mass = 90 }, { __index = Door.Properties }) },
      { __index = Door }
    )
    local gate = template.spawn(Gate)
    gate.Properties.Rotation.speed, gate.PropertiesInstance.group = 1, 1
    assert.same(
      { 90, 200, 0 },
      { gate.Properties.mass, Door.Properties.Rotation.speed, Door.PropertiesInstance.group }
    )
  end)

  it("keeps cycles and shared tables", function()
    Door.Properties.Rotation.up, Door.Properties.axis = Door.Properties, Door.Properties.Rotation.axis
    local own = template.spawn(Door).Properties
    assert.is_true(own.Rotation.up == own and own.axis == own.Rotation.axis)
  end)

  it("calls OnSpawn and then OnInit, with the overrides in place", function()
    local seen = {}
    for _, hook in ipairs({ "OnSpawn", "OnInit" }) do
      Door[hook] = function(self)
        seen[#seen + 1] = ("%s %s %d %d"):format(
          hook,
          self.id,
          self.Properties.mass,
          self.PropertiesInstance.group
        )
      end
    end
    template.spawn(Door, { id = "a", Properties = { mass = 5 }, PropertiesInstance = { group = "3" } })
    assert.same({ "OnSpawn a 5 3", "OnInit a 5 3" }, seen)
  end)

  it("names what is wrong with its arguments", function()
    assert.matches("no script called .Door", h.error_of(template.spawn, "Door"))
    assert.matches("script's table or its name, not a nil", h.error_of(template.spawn))
    assert.matches("table of options", h.error_of(template.spawn, Door, 7))
    assert.matches("Properties must be a table", h.error_of(template.spawn, Door, { Properties = "mass=1" }))
    assert.matches("script's Properties must be a table", h.error_of(template.spawn, { Properties = 5 }))
  end)

  it("keeps no script alive", function()
    local scripts = setmetatable({}, { __mode = "k" })
    local function use()
      local script = { Properties = { a = 1 } }
      scripts[script] = true
      template.archetype(script, "kind")
      template.destroy(template.spawn(script))
    end
    use()
    h.collect()
    assert.is_nil(next(scripts))
  end)

  it("is seen by tracking, under the script's name", function()
    local Lamp =
      assert((rawget(_G, "loadstring") or load)("local Lamp = {}\nfunction Lamp:OnInit() end return Lamp"))()
    tracking.start()
    local lamps = { template.spawn(Lamp), (template.spawn(Lamp)) }
    tracking.stop()
    local names = {}
    for _, row in ipairs(tracking.census()) do
      names[row.class] = row.name .. " " .. row.count
    end
    assert.equal("Lamp " .. #lamps, names[Lamp])
  end)
end)

describe("overrides", function()
  before_each(new_door)

  it("go into nested tables, and leave the rest", function()
    local overrides = { locked = true, Rotation = { axis = { y = 1 } }, size = { 1, 5 } }
    local own = properties_with(overrides)
    assert.same({ speed = 200, axis = { x = 0, y = 1, z = 1 } }, own.Rotation)
    assert.same({ true, { 1, 5 } }, { own.locked, own.size })
    assert.is_true(own.Rotation ~= overrides.Rotation and Door.Properties.Rotation.axis.y == 0)
  end)

  it("read text as people type it", function()
    local cases = {
      range = {
        [1.5] = { "1.5", " 1.5 ", "\t+1.50\r\n", "15e-1", "\194\1601.5" },
        [-0.5] = { "-.5" },
        [255] = { "0xFF", "0255" },
      },
      locked = {
        [true] = { "true", "True", " TRUE ", "1", " 1\r", 1 },
        [false] = { "false", "False", "0", 0 },
      },
      label = { [" as typed "] = { " as typed " }, ["1,5"] = { "1,5" } },
    }
    for key, spellings_of in pairs(cases) do
      for value, spellings in pairs(spellings_of) do
        for _, typed in ipairs(spellings) do
          assert.equal(value, properties_with({ [key] = typed })[key])
        end
      end
    end
    for _, typed in ipairs({ "1,2,3", "1, 2, 3", " 1.0 ,2, +3 ", "(1, 2, 3)", "[1,2,3]", "{ 1, 2, 3 }" }) do
      assert.same({ x = 1, y = 2, z = 3 }, properties_with({ Rotation = { axis = typed } }).Rotation.axis)
    end
    assert.same({ 3, 4.5 }, properties_with({ size = "3, 4.5" }).size)
    assert.same({ r = 1, g = 0, b = 0.5, a = 1 }, properties_with({ tint = "1,0,.5,1" }).tint)
  end)

  h.it_if(rawget(math, "type"), "this Lua has one kind of number", it, pending)(
    "keep the default's kind of number",
    function()
      local own = properties_with({ mass = "3.0", range = "3" })
      assert.same({ "3", "3.0" }, { tostring(own.mass), tostring(own.range) })
    end
  )

  it("refuse what does not fit, naming the path, before any hook", function()
    Door.OnSpawn = error
    assert.equal(
      'Properties.Rotation.speed must be a number such as 1.5, not "1,5"',
      h.error_of(properties_with, { Rotation = { speed = "1,5" } })
    )
    local misfits = {
      mass = { "", " ", "nan", "inf", "1e999", "1 000", "1.2.3", "12kg", "1\0", "0b1", "--1", true, {} },
      locked = { "", "maybe", "2", 2, {} },
      label = { 5, {} },
      size = { "", "1", "1,2,3", "1,2,", "1;2", "1,x", "(1,2", 5 },
      Rotation = { "1,2,3", false },
    }
    for key, values in pairs(misfits) do
      for _, value in ipairs(values) do
        assert.matches("^Properties%." .. key .. " must be ", h.error_of(properties_with, { [key] = value }))
      end
    end
    assert.matches(
      "^PropertiesInstance%.group ",
      h.error_of(template.spawn, Door, { PropertiesInstance = { group = "x" } })
    )
  end)

  it("take time in proportion to long text #slow", function()
    for _, filler in ipairs({ " ", "1", "," }) do
      for _, key in ipairs({ "mass", "locked", "size" }) do
        assert.matches("must be", h.error_of(properties_with, { [key] = "1" .. filler:rep(300000) .. "x" }))
      end
    end
  end)

  it("skip unknown keys, and return their paths in order", function()
    local door, skipped = template.spawn(Door, {
      Properties = { Rotation = { sped = 1, ["a %s b"] = {} }, mass = 1 },
      PropertiesInstance = { team = 1 },
      properties = {},
    })
    assert.same({
      "Properties.Rotation.sped",
      'Properties.Rotation["a %s b"]',
      "PropertiesInstance.team",
      "properties",
    }, skipped)
    assert.same({ 1, 2 }, door.Properties.size)
    assert.same({}, (select(2, template.spawn(Door))))
  end)

  it("replace a list or an empty table whole, with a copy whose text has the default's types", function()
    Door.Properties =
      { waves = { 4, 10, 20 }, path = {}, stops = { { x = 0 } }, mixed = { 1, 2, loop = true } }
    local level =
      { waves = { "1" }, path = { { x = 0 }, { y = "5" } }, stops = { { x = "1" }, {} }, mixed = { 7 } }
    local door, skipped = template.spawn(Door, { Properties = level })
    assert.same(
      { waves = { 1 }, path = level.path, stops = { { x = 1 }, {} }, mixed = { 7, loop = true } },
      door.Properties
    )
    assert.is_true(door.Properties.path[1] ~= level.path[1] and skipped[1] == nil)
    template.edit(door, { Properties = { waves = {}, path = { name = "other" } } })
    assert.same({ {}, { name = "other" } }, { door.Properties.waves, door.Properties.path })
  end)

  it("keep classes, scripts and entities as they are, in the defaults too", function()
    local Bullet, Rocket, Key =
      Class(h.nothing), h.part("cocos").class("Rocket"), { Properties = {}, Use = print }
    local owner = h.part("ecs").World():CreateEntity()
    Door.Properties = { ammo = Bullet, Inner = { Rocket, key = Key }, targets = {} }
    local own = template.spawn(Door).Properties
    assert.is_true(own.ammo == Bullet and own.Inner[1] == Rocket and own.Inner.key == Key)
    own = properties_with({ ammo = Rocket, targets = { owner } })
    assert.is_true(own.ammo == Rocket and own.targets[1] == owner)
  end)

  it("spell the whole path at any depth", function()
    Door.Properties = { a = { ["b c"] = { { speed = 1 } }, ["d e"] = { f = 1 } } }
    local _, skipped = template.spawn(Door, { Properties = { a = { ["d e"] = { x = 1, 2 }, z = 1 }, g = 1 } })
    assert.same(
      { "Properties.a.z", 'Properties.a["d e"].x', 'Properties.a["d e"][1]', "Properties.g" },
      skipped
    )
    assert.equal(
      'Properties.a["b c"][1].speed must be a number, not a boolean',
      h.error_of(properties_with, { a = { ["b c"] = { { speed = true } } } })
    )
  end)

  it("fill a vector that is an instance, through its setters", function()
    local on_x, calls = h.recorder()
    local Vector = Class(function(self)
      self.x, self.y = 0, 0
    end, nil, { x = on_x })
    Door.Properties.at = Vector()
    local at = properties_with({ at = "3, 4" }).at
    assert.is_true(at:is_a(Vector) and at.x == 3 and at.y == 4 and calls[2][1] == at)
    assert.equal(0, Door.Properties.at.x)
  end)

  it("never write to a table that a default only inherits", function()
    local base = { Inner = { value = 1 } }
    Door.Properties.Derived = setmetatable({}, { __index = base })
    assert.equal(2, properties_with({ Derived = { Inner = { value = 2 } } }).Derived.Inner.value)
    assert.equal(1, base.Inner.value)
  end)

  it("that are a cycle are an error", function()
    local overrides = {}
    Door.Properties.again, overrides.again = Door.Properties, overrides
    assert.matches("cycle", h.error_of(properties_with, overrides))
  end)
end)

describe("an archetype", function()
  before_each(new_door)

  it("gives each instance its own Properties", function()
    local result, skipped = template.archetype(Door, "Vault", { mass = "900", colour = 1 })
    local first = template.spawn(Door, { archetype = "Vault" })
    assert.same(
      { 900, 40, "Vault", { "Properties.colour" } },
      { result.mass, Door.Properties.mass, first.archetype, skipped }
    )
    first.Properties.mass, first.Properties.Rotation.speed = 1, 1
    local second = template.spawn(Door, { archetype = "Vault" }).Properties
    assert.same({ 900, 200 }, { second.mass, second.Rotation.speed })
  end)

  it("lies between the script's present defaults and the instance's overrides", function()
    template.archetype(Door, "Vault", { mass = 900, range = 1 })
    Door.Properties.label = "later"
    local own = template.spawn(Door, { archetype = "Vault", Properties = { range = 2 } }).Properties
    assert.same({ "later", 900, 2 }, { own.label, own.mass, own.range })
  end)

  it("belongs to one script", function()
    template.archetype({}, "Vault")
    assert.matches("no archetype Vault: define it", h.error_of(template.spawn, Door, { archetype = "Vault" }))
    assert.matches("needs a name", h.error_of(template.archetype, Door, {}))
  end)
end)

describe("template.destroy", function()
  local calls
  before_each(function()
    calls = {}
    Door = {}
    for _, hook in ipairs({ "OnInit", "OnShutDown", "OnDestroy" }) do
      Door[hook] = function()
        calls[#calls + 1] = hook
      end
    end
  end)

  it("calls OnShutDown and then OnDestroy, once", function()
    local door = template.spawn(Door)
    template.destroy(door)
    template.destroy(door)
    assert.same({ "OnInit", "OnShutDown", "OnDestroy" }, calls)
    assert.matches("instance that spawn returned", h.error_of(template.destroy, 7))
  end)

  it("calls OnDestroy even if OnShutDown fails or destroys again", function()
    local problem = {}
    function Door:OnShutDown()
      template.destroy(self)
      error(problem)
    end
    assert.equal(problem, h.error_of(template.destroy, (template.spawn(Door))))
    assert.same({ "OnInit", "OnDestroy" }, calls)
  end)

  it("in OnSpawn leaves out OnInit", function()
    Door.OnSpawn = template.destroy
    template.spawn(Door)
    assert.same({ "OnShutDown", "OnDestroy" }, calls)
  end)
end)
