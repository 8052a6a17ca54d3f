local h = require("lua_tests.support.helpers")
local cocos = h.cocos()
local class, iskindof = cocos.class, cocos.iskindof

describe("cocos2d-x 3.17's class", function()
  it("has the raw fields that games read", function()
    local A, B = class("A"), class("B")
    local C = class("C", A, B)
    assert.same({ "__cname", "__index", "create", "ctor", "new" }, h.sorted_keys(A))
    assert.same({ "__cname", "__index", "__supers", "create", "new", "super" }, h.sorted_keys(C))
    assert.is_true(C.__cname == "C" and C.__index == C and C.super == A)
    assert.is_true(#C.__supers == 2 and C.__supers[1] == A and C.__supers[2] == B)
    assert.is_true(A.new ~= C.new and A.create ~= C.create)
  end)

  it("reads parents up to the first nil", function()
    assert.equal(1, #class("C", {}, nil, {}).__supers)
    assert.is_nil(class("C", nil, {}).super)
  end)

  it("names the class and the fault in its errors", function()
    local native = { [".isclass"] = true }
    local function problem(...)
      return h.error_of(class, "X", ...):match('class%(%) %- create class "X" with (.*)')
    end
    assert.equal('invalid super class type "boolean"', problem(false))
    assert.equal('invalid super class type "string"', problem({}, "Node"))
    assert.equal("more than one creating function", problem(native, h.nothing))
    assert.equal("more than one creating function or native class", problem(h.nothing, native))
  end)

  it("sees later changes to its one parent", function()
    local A = class("A")
    local object = class("C", class("B", A)).new()
    A.late, A.off = 1, false
    assert.same({ 1, false }, { object.late, object.off })
  end)

  it("searches several parents from the left, and skips false", function()
    local parents = {}
    for position = 1, 6 do
      parents[position] =
        class("P", { [position] = position, ["key" .. position] = position, shared = position })
    end
    for count = 2, 6 do
      local object = class("C", h.unpack(parents, 1, count)).new()
      assert.same({ count, count, 1 }, { object[count], object["key" .. count], object.shared })
      assert.is_nil(object["key" .. count + 1])
    end
    parents[1].shared, parents[1].off = false, false
    local object = class("C", class("Both", parents[1], parents[2]), parents[3]).new()
    assert.same({ 2, 3 }, { object.shared, object.key3 })
    assert.is_nil(object.off)
  end)

  it("follows edits to __supers", function()
    local C = class("C", { a = 1 }, { b = 2 })
    table.insert(C.__supers, { c = 3 })
    assert.equal(3, C.c)
    C.__supers = { { a = 4 } }
    assert.equal(4, C.a)
    assert.is_nil(C.b)
  end)

  it("forgets a parent that is replaced or removed, wherever it stood", function()
    for position = 1, 6 do
      local parents = { {}, {}, {}, {}, {}, {} }
      parents[position].old = true
      local C = class("C", h.unpack(parents))
      assert.is_true(C.old)
      C.__supers[position] = { added = true }
      assert.is_true(C.added and C.old == nil)
      table.remove(C.__supers, position)
      assert.is_true(C.added == nil and C.old == nil)
    end
  end)

  it("asks the __index function of a parent", function()
    local echo = setmetatable({}, {
      __index = function(_, key)
        return key == "ping" and "pong" or nil
      end,
    })
    assert.equal("pong", class("C", {}, echo).new().ping)
  end)

  it("inherits a ctor, and calls it with every argument", function()
    local A = class("A")
    local calls
    A.ctor, calls = h.recorder()
    local C = class("C", {}, A)
    assert.is_nil(rawget(C, "ctor"))
    for round = 1, 20 do
      local object = C.new(1, nil, nil)
      assert.is_true(calls[round].n == 4 and calls[round][1] == object and calls[round][2] == 1)
      assert.same({ "class" }, h.sorted_keys(object))
    end
  end)

  it("gives each instance a metatable of its own", function()
    local C = class("C")
    C.__tostring = error
    local previous
    for _ = 1, 20 do
      local object = C.new()
      assert.same({ "__index" }, h.sorted_keys(getmetatable(object)))
      assert.is_true(getmetatable(object).__index == C and getmetatable(object) ~= previous)
      assert.matches("^table", tostring(object))
      previous = getmetatable(object)
    end
  end)

  it("has create look up new when called", function()
    local C = class("C")
    C.new = math.max
    assert.equal(7, C:create(3, 7))
  end)

  it("gives a creating function the arguments of new", function()
    local Box = class("Box", function(size)
      return { size = size }
    end)
    local object = class("Crate", Box).new(5)
    assert.same({ 5, "Crate" }, { object.size, object.__cname })
  end)

  it("calls create of a native parent without arguments", function()
    local native = { [".isclass"] = true }
    function native.create(...)
      return { count = select("#", ...), receiver = ... }
    end
    local C = class("C", native)
    assert.is_true(C.new(1, 2).count == 1 and C.new().receiver == native)
    assert.is_nil(C.super)
  end)

  it("obeys a __create that is added later", function()
    local C = class("C")
    h.warmed(C.new)
    local made = {}
    C.__create = function()
      return made
    end
    assert.equal(made, C.new())
  end)
end)

describe("setmetatableindex", function()
  it("uses the metatable that is there, and goes on with it if that has another __index", function()
    local metatable, first, second = {}, {}, {}
    local object = setmetatable({}, metatable)
    cocos.setmetatableindex(object, first)
    cocos.setmetatableindex(object, first)
    assert.is_true(getmetatable(object) == metatable and metatable.__index == first)
    assert.is_nil(getmetatable(metatable))
    cocos.setmetatableindex(object, second)
    assert.is_true(metatable.__index == first and getmetatable(metatable).__index == second)
  end)
end)

describe("iskindof", function()
  it("finds every ancestor three levels up", function()
    local object = class("D", class("C", class("B", class("A")))).new()
    for name in ("ABCD"):gmatch(".") do
      assert.is_true(iskindof(object, name))
    end
    assert.is_false(iskindof(object, "E"))
  end)

  it("finds ancestors through each of several parents", function()
    local parents = {}
    for count = 1, 6 do
      parents[count] = class("P" .. count, class("Q" .. count), class("R" .. count))
      local object = class("C", h.unpack(parents)).new()
      for position = 1, 7 do
        assert.equal(position <= count, iskindof(object, "P" .. position))
        assert.equal(position <= count, iskindof(object, "R" .. position))
      end
    end
  end)

  it("compares long names, and follows renaming", function()
    local C = class(("long"):rep(20))
    local object = C.new()
    assert.is_true(iskindof(object, ("long"):rep(20)))
    C.__cname = "Short"
    assert.is_true(iskindof(object, "Short"))
  end)

  it("takes a class for an instance of its parent", function()
    local B = class("B", class("A"))
    assert.is_true(iskindof(B, "A"))
    assert.is_false(iskindof(B, "B"))
  end)

  it("is false for what has no class", function()
    for _, value in ipairs({ {}, 5, "A", print, false }) do
      assert.is_false(iskindof(value, "A"))
    end
    assert.is_false(iskindof(nil, "A"))
  end)
end)
