local h = require("lua_tests.support.helpers")
local legacy = h.legacy_cocos()
local class, clone = legacy.class, legacy.clone

describe("cocos2d-x 3.3's class", function()
  it("is the metatable of its instances", function()
    local C = class("C")
    assert.same({ "__cname", "__ctype", "__index", "ctor", "new" }, h.sorted_keys(C))
    assert.is_true(C.__ctype == 2 and C.__index == C)
    local calls
    C.ctor, calls = h.recorder()
    for round = 1, 20 do
      local object = C.new(round, nil)
      assert.is_true(getmetatable(object) == C and rawget(object, "class") == C)
      assert.is_true(calls[round].n == 3 and calls[round][1] == object and calls[round][2] == round)
    end
  end)

  it("starts as a deep copy of its parent", function()
    local A = class("A")
    A.defaults = { speed = 1 }
    local B = class("B", A)
    B.defaults.speed, A.late = 2, true
    assert.same({ 1, "B" }, { A.defaults.speed, B.__cname })
    assert.is_true(B.super == A and B.__index == B and B.ctor == A.ctor and B.new ~= A.new)
    assert.is_nil(B.late)
  end)

  it("takes a plain table as a parent, and ignores other values", function()
    assert.equal(3, class("C", { ctor = h.nothing, size = 3 }).new().size)
    for _, parent in ipairs({ 5, "Node", true, false }) do
      assert.is_nil(class("C", parent).new().super)
    end
  end)

  it("copies its members onto what a creating function makes", function()
    local A = class("A", function(size)
      return { size = size }
    end)
    A.shared, A.ctor = {}, error
    local B = class("B", A)
    local object = B.new(4)
    assert.is_true(B.__ctype == 1 and B.super == A and B.shared == A.shared and B.__create == A.__create)
    assert.is_true(object.size == 4 and object.shared == A.shared and object.class == B)
    assert.is_nil(getmetatable(object))
  end)
end)

describe("clone", function()
  it("returns anything but a table as it is", function()
    for _, value in ipairs({ 5, "text", false, print, io.stdout }) do
      assert.equal(value, clone(value))
    end
    assert.is_nil(clone(nil))
  end)

  it("copies every level, of arrays and of hashes", function()
    local source = { 1, { 2, { 3 } }, nil, {}, x = { y = { z = false } }, [0.5] = { 1 }, [true] = {} }
    local copy = clone(source)
    assert.same(source, copy)
    assert.is_true(copy[2][2] ~= source[2][2] and copy[4] ~= source[4] and copy.x.y ~= source.x.y)
    assert.is_true(copy[0.5] ~= source[0.5] and copy[true] ~= source[true])
  end)

  it("keeps cycles and shared tables", function()
    local shared = {}
    local source = { a = shared, b = { shared } }
    source.self, shared.up = source, source
    local copy = clone(source)
    assert.is_true(copy.self == copy and copy.a == copy.b[1] and copy.a.up == copy and copy.a ~= shared)
  end)

  it("copies keys", function()
    local key = { id = 1 }
    local copy = clone({ key = key, inner = { [key] = "value" } })
    assert.is_true(copy.key ~= key)
    assert.equal("value", copy.inner[copy.key])
  end)

  it("shares metatables, and fires neither __index nor __newindex", function()
    local metatable = { __index = error, __newindex = error }
    local copy = clone({ setmetatable({ inner = { 1 } }, metatable) })
    assert.equal(metatable, getmetatable(copy[1]))
    assert.same({ 1 }, copy[1].inner)
  end)

  it("makes copies that can grow, and that work as metatables", function()
    local source = { a = 1, b = 2, c = 3, __index = { inherited = 4 } }
    local copy = clone(source)
    for position = 1, 40 do
      copy["key" .. position] = position
    end
    assert.same({ 1, 40, 4 }, { copy.a, copy.key40, setmetatable({}, copy).inherited })
    assert.is_nil(source.key1)
  end)
end)
