local h = require("lua_tests.support.helpers")
local template = h.part("template")

describe("template.load", function()
  local name, path = "Gate" .. tostring({}):match("%x+$"), nil
  local function write(source)
    local file = assert(io.open(path, "wb"))
    file:write((source:gsub("Gate", name)))
    file:close()
    return path
  end

  before_each(function()
    name = name .. "x"
    path = "build/" .. name .. ".lua"
  end)

  after_each(function()
    os.remove(path)
  end)

  it("gives the table named after the file, whose name then spawns it", function()
    local script =
      template.load((write("\239\187\191Gate = {\r\nProperties = { speed = 1 } }"):gsub("/", "\\")))
    template.archetype(name, "Fast", { speed = 9 })
    assert.is_true(script == package.loaded._G[name] and script.Properties.speed == 1)
    assert.equal(9, template.spawn(name, { archetype = "Fast" }).Properties.speed)
    assert.equal(1, h.part("ecs").World():CreateEntity(name).Properties.speed)
  end)

  it("updates the same table, so that live instances get the new methods", function()
    local script = template.load(write("Gate = { old = true } function Gate:Version() return 1 end"))
    local gate = template.spawn(name)
    assert.equal(
      script,
      template.load(write("Gate = { two = 2 } function Gate:Version() return Gate.two end"))
    )
    assert.same({ 2, "nil" }, { gate:Version(), type(gate.old) })
  end)

  it("gives archetypes the new defaults", function()
    template.load(write("Gate = { Properties = { ammo = 6 } }"))
    template.archetype(name, "Big", { ammo = "12" })
    template.load(write("Gate = { Properties = { ammo = 6, range = 30 } }"))
    assert.same({ ammo = 12, range = 30 }, template.spawn(name, { archetype = "Big" }).Properties)
  end)

  it("makes the file's own locals and registrations lead to the table that instances see", function()
    local source = [[
      local Gate = { rung = 0 }
      function Gate:Ring() Gate.rung = Gate.rung + 1 return Gate end
      package.loaded.GateList = { Gate }
      return Gate]]
    local script = template.load(write(source))
    local gate = template.spawn(name)
    assert.equal(script, template.load(write(source)))
    assert.is_true(gate:Ring() == script and gate.rung == 1 and package.loaded[name .. "List"][1] == script)
    assert.is_nil(rawget(package.loaded._G, name))
  end)

  it("takes a table whose name has other capitals than the file's", function()
    local lower, source = name:lower(), "%s = { version = %d }"
    local script = template.load(write(source:format(lower, 1)))
    assert.is_true(
      template.load(write(source:format(lower, 2))) == script and package.loaded._G[lower] == script
    )
    assert.same({ 2, 2 }, { template.spawn(name).version, template.spawn(lower).version })
  end)

  it("names the file and the cause of a failure, and leaves the script as it was", function()
    local script = template.load(write("Gate = { version = 1 }"))
    for source, cause in pairs({
      ["Gate = {"] = "near",
      ["Other = nil"] = "defines no global table",
      ["Gate = 5"] = "defines no global table",
      ["Gate = Gate or {} Gate.version = 2 error('broken')"] = "broken",
      ["\27Lua"] = "compiled",
    }) do
      assert.matches("^cannot load " .. path .. ": .*" .. cause, h.error_of(template.load, write(source)))
      assert.is_true(script == package.loaded._G[name] and script.version == 1)
    end
    os.remove(path)
    assert.matches("^cannot load " .. path .. ": .*such file", h.error_of(template.load, path))
    assert.equal(1, template.spawn(name).version)
  end)
end)

describe("a template's instance", function()
  local Door, calls

  before_each(function()
    Door = {
      Properties = { speed = 1, Axis = { x = 0, y = 1 } },
      PropertiesInstance = { group = 0 },
      Server = {},
      Client = {},
    }
    calls = {}
    for owner, hooks in pairs({ own = Door, server = Door.Server, client = Door.Client }) do
      for hook in ("Spawn Init PropertyChange Reset ShutDown Destroy"):gmatch("%a+") do
        hooks["On" .. hook] = function(self)
          calls[#calls + 1] = self.Properties and owner .. hook
        end
      end
    end
  end)

  it(
    "gets OnInit and OnShutDown from the sides that it was spawned for, and its other hooks from the script",
    function()
      local function life_with(options)
        calls = {}
        local door = template.spawn(Door, options)
        template.edit(door, {})
        template.reset(door)
        template.destroy(door)
        return (
          table
            .concat(calls, " ")
            :gsub("^ownSpawn (.*) ownPropertyChange ownReset (.*) ownDestroy$", "%1, %2")
        )
      end
      assert.equal("ownInit, ownShutDown", life_with({}))
      assert.equal("serverInit, serverShutDown", life_with({ server = true }))
      assert.equal(
        "serverInit clientInit, serverShutDown clientShutDown",
        life_with({ server = true, client = true })
      )
      Door.Server = nil
      assert.equal("ownSpawn ownPropertyChange ownReset ownDestroy", life_with({ server = true }))
      Door.Client = nil
      assert.equal("ownInit, ownShutDown", life_with({ server = true }))
    end
  )

  it("gets the arguments of reset", function()
    Door.OnReset, calls = h.recorder()
    template.reset(template.spawn({ OnReset = Door.OnReset }), true, nil)
    assert.same({ 3, true }, { calls[1].n, calls[1][2] })
  end)

  it("is edited in place, all or none, and without its archetype", function()
    local shared = template.archetype(Door, "Wide", { speed = 2 })
    local door, wide = template.spawn(Door), template.spawn(Door, { archetype = "Wide" })
    local axis = door.Properties.Axis
    assert.same({ "Properties.sped" }, template.edit(door, { Properties = { Axis = "3, 4", sped = 1 } }))
    template.edit(wide, { Properties = { speed = "5" } })
    assert.same({ 3, 5, 2 }, { axis.x, wide.Properties.speed, shared.speed })
    calls = {}
    h.error_of(
      template.edit,
      door,
      { Properties = { speed = 7, Axis = "9, 9" }, PropertiesInstance = { group = "x" } }
    )
    assert.same({ 1, 3, {} }, { door.Properties.speed, axis.x, calls })
    assert.matches("not a script", h.error_of(template.edit, Door, {}))
  end)

  it("shares no table that its defaults inherit, at any depth", function()
    local common = { axis = { x = 0 } }
    common.__index = common
    Door.PropertiesInstance = { { Rotation = setmetatable({}, { __index = setmetatable({}, common) }) } }
    template.spawn(Door).PropertiesInstance[1].Rotation.axis.x = 5
    assert.same({ 0, 0 }, { common.axis.x, template.spawn(Door).PropertiesInstance[1].Rotation.axis.x })
  end)

  local function number_from(text)
    return template.spawn(Door, { Properties = { speed = text } }).Properties.speed
  end

  it("reads a number alike on every Lua", function()
    assert.is_true(number_from("0x10000000000000000") == 2 ^ 64)
    assert.matches("without rounding", h.error_of(number_from, "0xFFFFFFFFFFFFFFFF"))
    assert.is_true(number_from("9007199254740992") == 2 ^ 53 and number_from("1e-99999999999") == 0)
    assert.same({ 0.1, -250, 5 }, { number_from("0.1"), number_from("-2.5E2"), number_from("+5.") })
    for _, text in ipairs({ "1e99999999999", ".", "1e", "0x", "1.2.3", "--1" }) do
      assert.matches("must be a number", h.error_of(number_from, text))
    end
  end)

  local has_locale = os.setlocale("de_DE.UTF-8", "numeric")
  os.setlocale("C", "numeric")
  h.it_if(has_locale, "the locale de_DE.UTF-8 is not installed", it, pending)(
    "reads a number alike in every locale",
    function()
      os.setlocale("de_DE.UTF-8", "numeric")
      local succeeded, number = pcall(number_from, "1.5")
      os.setlocale("C", "numeric")
      assert.same({ true, 1.5 }, { succeeded, number })
    end
  )

  it("is destroyed in a cascade of any depth #slow", function()
    local Link, last, destroyed = {}, nil, 0
    function Link:OnShutDown()
      destroyed = destroyed + 1
      return self.id and template.destroy(self.id)
    end
    for _ = 1, 3000 do
      last = template.spawn(Link, { id = last })
    end
    template.destroy(last)
    assert.equal(3000, destroyed)
  end)
end)
