-- Where fastclass does better than cocos2d-x, whose functions raise here.
local h = require("lua_tests.support.helpers")
local cocos, legacy = h.part("cocos"), h.part("cocos.legacy")
local class, iskindof = cocos.class, cocos.iskindof

describe("iskindof", function()
  it("looks past a parent that is a plain table", function()
    local object = class("C", { __cname = "Named" }, {}, class("A")).new()
    assert.is_true(iskindof(object, "Named"))
    assert.is_true(iskindof(object, "A"))
    assert.is_false(iskindof(object, "B"))
  end)

  it("answers for classes with no parent or with several", function()
    local A = class("A")
    assert.is_false(iskindof(A, "B"))
    assert.is_true(iskindof(class("C", class("B"), A), "A"))
    assert.is_false(iskindof(class("C", class("B"), A), "C"))
  end)

  it("answers for any metatable", function()
    for _, metatable in ipairs({ {}, { __index = h.nothing }, { __metatable = "locked" } }) do
      assert.is_false(iskindof(setmetatable({}, metatable), "A"))
    end
  end)

  it("climbs a long ancestry", function()
    local deepest = class("Root")
    for _ = 1, 60 do
      deepest = class("Level", deepest)
    end
    assert.is_true(iskindof(deepest.new(), "Root"))
  end)

  it("raises on a cycle #slow", function()
    local A = class("A", {})
    A.__supers[1] = A
    assert.matches("cycle", h.error_of(iskindof, A.new(), "B"))
  end)
end)

describe("a look-up through a cycle of parents", function()
  it("raises #slow", function()
    local A = class("A", {}, {})
    A.__supers[2] = A
    assert.matches(
      "overflow",
      h.error_of(function()
        return A.absent
      end)
    )
  end)
end)

describe("userdata without tolua++", function()
  it("is an error that says so", function()
    assert.matches("needs tolua%+%+", h.error_of(cocos.setmetatableindex, io.stdout, {}))
    assert.matches("needs tolua%+%+", h.error_of(iskindof, io.stdout, "A"))
  end)
end)

describe("clone", function()
  it("takes a table nested a million deep #slow", function()
    local source = {}
    for _ = 1, 1000000 do
      source = { source }
    end
    local copy, depth = legacy.clone(source), 0
    while copy[1] and copy ~= source do
      copy, source, depth = copy[1], source[1], depth + 1
    end
    assert.equal(1000000, depth)
  end)

  it("takes keys nested deeply #slow", function()
    local source = {}
    for _ = 1, 100000 do
      source = { [source] = true }
    end
    local copy, depth = legacy.clone(source), 0
    while next(copy) and copy ~= source do
      copy, source, depth = next(copy), next(source), depth + 1
    end
    assert.equal(100000, depth)
  end)

  it("survives the collector clearing weak tables meanwhile", function()
    local source, kept = {}, {}
    for position = 1, 50 do
      source[position] = setmetatable({ {}, kept, lost = {}, kept = kept }, { __mode = "v" })
    end
    source.kept = kept
    local copy = legacy.clone(source)
    h.collect()
    assert.is_true(copy.kept ~= kept and copy[50].kept == copy.kept and copy[50][2] == copy.kept)
    assert.is_nil(copy[50].lost)
  end)
end)
