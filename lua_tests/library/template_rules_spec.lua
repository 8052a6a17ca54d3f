-- An override changes only what it names, and a file only its own script.
local h = require("lua_tests.support.helpers")
local template = h.part("template")

local function properties_with(defaults, overrides)
  return template.spawn({ Properties = defaults }, { id = "gate", Properties = overrides }).Properties
end

describe("an override", function()
  it("changes one place of a table that is in two, also in an archetype and an edit", function()
    local ZERO = { x = 0, y = 0, inner = { z = 0 } }
    local Lift = { Properties = { bottom = ZERO, top = ZERO, other = ZERO } }
    template.archetype(Lift, "High", { top = "0, 12" })
    local lift = template.spawn(Lift, { archetype = "High" })
    template.edit(lift, { Properties = { other = { inner = { z = 5 } } } })
    local own = lift.Properties
    assert.same(
      { 12, 0, 5, 0, 0 },
      { own.top.y, own.bottom.y, own.other.inner.z, own.bottom.inner.z, own.top.inner.z }
    )
    assert.equal(0, properties_with(Lift.Properties, { top = { x = 1 } }).bottom.x)
  end)

  it("is merged into a table by number, and may not leave holes in a list", function()
    assert.same(
      { 1, [5] = 7, [10] = 3 },
      properties_with({ at = { 1, [5] = 2, [10] = 3 } }, { at = { [5] = "7" } }).at
    )
    assert.matches(
      '^Properties.at .*holes, in the instance "?gate',
      h.error_of(properties_with, { at = { 1, 2 } }, { at = { [2] = 7 } })
    )
    assert.same({ [2] = 7 }, properties_with({ at = {} }, { at = { [2] = 7 } }).at)
  end)

  it("never rounds a whole number", function()
    for _, text in ipairs({ "76561198000000001", "-76561198000000001", "0x110000100000001" }) do
      if rawget(math, "type") then
        assert.equal(tonumber(text), properties_with({ owner = 0.5 }, { owner = text }).owner)
      else
        assert.matches("without rounding", h.error_of(properties_with, { owner = 0 }, { owner = text }))
      end
    end
    assert.matches(
      "without rounding",
      h.error_of(properties_with, { owner = 0 }, { owner = "99999999999999999999999" })
    )
    assert.equal(2 ^ 60, properties_with({ owner = 0 }, { owner = "1152921504606846976" }).owner)
  end)

  h.it_if(h.is_luajit, "it needs the FFI", it, pending)(
    "copies an FFI vector, and reads text into one",
    function()
      local Vector = require("ffi").metatype("struct { double x, y; }", { __eq = error })
      local defaults, given = { at = Vector(0, 0), path = { Vector(0, 0) } }, Vector(1, 2)
      properties_with(defaults, {}).at.x, properties_with(defaults, { at = given }).at.x = 99, 99
      local own = properties_with(defaults, { at = "3, 4", path = { "5, 6", given } })
      assert.same({ 0, 1, 4, 6, 0 }, { defaults.at.x, given.x, own.at.y, own.path[1].y, defaults.path[1].y })
    end
  )
end)

describe("a failed OnInit", function()
  it("is followed by OnDestroy, once, also in a world", function()
    local on_destroy, calls = h.recorder()
    local script = { OnInit = error, OnShutDown = error, OnDestroy = on_destroy }
    local world = h.part("ecs").World()
    assert.is_false(pcall(template.spawn, script) or (pcall(world.CreateEntity, world, script)))
    assert.same({ 2, 0 }, { #calls, #world:Entities() })
  end)
end)

describe("a file in a LÖVE game's archive", function()
  local sources, folder = {}, "game" .. tostring({}):match("%x+$")
  local function load_text(path, source)
    sources[folder .. "/" .. path:gsub("[^/]+/%.%./", "")] = source
    rawset(
      package.loaded._G,
      "love",
      { filesystem = {
        read = function(wanted)
          return sources[wanted]
        end,
      } }
    )
    local succeeded, result = pcall(template.load, "./" .. folder .. "/" .. path)
    rawset(package.loaded._G, "love", nil)
    return succeeded and result or error(result, 0)
  end

  it("gives live instances its new properties, and keeps what the program stored", function()
    local script = load_text(
      "Orc.lua",
      "return { Old = true, Properties = { speed = 3, gear = { axe = 1 }, path = { 1 } } }"
    )
    local orc = template.spawn(script, { Properties = { speed = 9 } })
    script.count = 1
    load_text(
      "a/../Orc.lua",
      "return { Properties = { speed = 4, armour = 5, gear = { axe = 2, bow = 3 }, path = { 1, 2 } } }"
    )
    assert.same({ speed = 9, armour = 5, gear = { axe = 1, bow = 3 }, path = { 1 } }, orc.Properties)
    assert.same({ 1 }, { script.count, script.Old })
  end)

  it("never replaces another of the same name", function()
    local name = "Door" .. folder
    local wooden = load_text("a/" .. name .. ".lua", name .. " = { kind = 'wood' }")
    assert.matches(
      "already the script of",
      h.error_of(load_text, "b/" .. name .. ".lua", name .. " = { kind = 'steel' }")
    )
    assert.equal("glass", load_text("c/" .. name .. ".lua", "return { kind = 'glass' }").kind)
    assert.same({ "wood", true }, { wooden.kind, rawget(package.loaded._G, name) == wooden })
    assert.matches("both .*a/Door.* and .*c/Door", h.error_of(template.spawn, name))
  end)

  it("sees a global of its own name", function()
    assert.equal(string, load_text("string.lua", "return { seen = string }").seen)
  end)
end)
