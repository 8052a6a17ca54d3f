-- The two metamethods, called by hand or on objects that no constructor made.
local h = require("lua_tests.support.helpers")
local Class, nothing = h.subject().Class, h.nothing

describe("the shared metamethods", function()
  local class, object, index, newindex, record, calls

  before_each(function()
    record, calls = h.recorder()
    class = Class(nothing, nil, { x = record })
    class.method = print
    object, index, newindex = class(), class.__index, class.__newindex
    object._.x[1] = "old"
    assert.equal(print, object.method)
    assert.is_nil(object.absent)
  end)

  it("return exactly one value, and none", function()
    assert.equal(1, select("#", index(object, "absent")))
    assert.equal(0, select("#", newindex(object, "x", 1)))
    assert.equal(0, select("#", newindex(object, "field", 1)))
  end)

  it("take missing arguments for nil, and ignore extra ones", function()
    assert.is_nil(index(object))
    assert.equal("old", index(object, "x", "method", 4))
    newindex(object, "x")
    newindex(object, "x", 2, 3)
    newindex(object, "field", 4, 5)
    assert.same({ { n = 3, object, nil, "old" }, { n = 3, object, 2 } }, calls)
    assert.equal(4, rawget(object, "field"))
  end)

  it("refuse an object that is not a table", function()
    for _, metamethod in ipairs({ index, newindex }) do
      assert.equal("string", type(h.error_of(metamethod)))
      for _, value in ipairs({ 5, "text", false, print, io.stdout }) do
        assert.equal("string", type(h.error_of(metamethod, value, "x", 1)))
      end
    end
  end)

  it("overwrite a raw field when called by hand", function()
    object.field = 1
    newindex(object, "field", 2)
    assert.equal(2, object.field)
    newindex(object, "field", nil)
    assert.is_nil(rawget(object, "field"))
  end)

  it("fail when _ cannot be indexed, and read it raw", function()
    class._ = {}
    for _, slots in ipairs({ { 5 }, { false }, { print }, {} }) do
      rawset(object, "_", slots[1])
      assert.matches("attempt to index", h.error_of(index, object, "x"))
      assert.matches("attempt to index", h.error_of(newindex, object, "x", 1))
    end
  end)

  it("index a _ that is a string", function()
    object._ = "text"
    assert.equal(print, object.method)
    assert.matches("attempt to index", h.error_of(index, object, "len"))
  end)

  it("fail on a slot that cannot be indexed", function()
    for _, slot in ipairs({ false, true, 5, print }) do
      object._.x = slot
      assert.matches("attempt to index", h.error_of(index, object, "x"))
      assert.matches("attempt to index", h.error_of(newindex, object, "x", 1))
    end
  end)

  it("store into a slot without a setter, then fail", function()
    for _, slot in ipairs({ {}, { 1 }, { 1, 5 }, { 1, false } }) do
      object._.x = slot
      assert.matches("attempt to call", h.error_of(newindex, object, "x", "new"))
      assert.equal("new", object.x)
    end
  end)

  it("use a slot whose items are in its hash part, or whose length was taken", function()
    local measured = { "old", record, nil, nil }
    assert.equal(2, #measured)
    for position, slot in ipairs({ { [2] = record, [1] = "old" }, measured }) do
      object._.x = slot
      object.x = "new"
      assert.equal("new", object.x)
      assert.same({ n = 3, object, "new", "old" }, calls[position])
    end
  end)

  it("honour metatables on _, on a slot, on a setter and on the class", function()
    setmetatable(object._, { __index = { far = { "far value" } } })
    assert.equal("far value", object.far)

    local store = { "stored", setmetatable({}, { __call = record }) }
    object._.x = setmetatable({ nil, nil }, { __index = store, __newindex = store })
    assert.equal("stored", object.x)
    object.x = "new"
    assert.same({ "new", "new", "stored" }, { store[1], calls[1][3], calls[1][4] })

    getmetatable(class).__index = function(_, key)
      return key .. "!"
    end
    assert.equal("absent!", object.absent)
  end)

  it("honour __metatable, however it is set", function()
    class.__metatable = { method = "substitute" }
    assert.equal("substitute", object.method)
    class.__metatable = nil
    assert.equal(print, object.method)
    rawset(class, "__metatable", false)
    assert.matches("attempt to index", h.error_of(index, object, "method"))
    assert.equal("old", object.x)
  end)

  it("fail for an object without a metatable, unless it has the slot", function()
    setmetatable(object, nil)
    assert.equal("old", index(object, "x"))
    assert.matches("attempt to index", h.error_of(index, object, "method"))
  end)

  it("report a loop of __index tables", function()
    local looping = {}
    setmetatable(object._, { __index = setmetatable(looping, { __index = looping }) })
    assert.matches("loop", h.error_of(index, object, "absent"))
  end)

  h.it_if(not h.is_puc51, "5.1 cannot yield across a metamethod", it, pending)(
    "let any metamethod yield",
    function()
      local function ask(_, key)
        return coroutine.yield(key)
      end
      local slot = setmetatable({}, { __index = ask, __newindex = ask })
      setmetatable(object._, { __index = ask })
      local step = coroutine.wrap(function()
        object.far = "new"
        return "read " .. object.far
      end)
      assert.same({ "far", 1, 1, 2, "far" }, { step(), step(slot), step("old"), step(), (step(record)) })
      assert.same({ 1, "read value" }, { step(slot), step("value") })
      assert.same({ { n = 3, object, "new", "old" } }, calls)
    end
  )
end)
