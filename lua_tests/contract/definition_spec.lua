local h = require("lua_tests.support.helpers")
local subject = h.subject()
local Class, nothing = subject.Class, h.nothing

describe("Class", function()
  it("returns a plain table with only the keys of the contract", function()
    local class = Class(nothing)
    assert.same({ "__index", "_ctor", "is_a", "is_class", "is_instance" }, h.sorted_keys(class))
    assert.same({ "__call" }, h.sorted_keys(getmetatable(class)))
    h.warmed(class)
    assert.same({ "__index", "_ctor", "is_a", "is_class", "is_instance" }, h.sorted_keys(class))
    assert.same({ "__call" }, h.sorted_keys(getmetatable(class)))
    assert.same({ "__index", "is_a", "is_class", "is_instance" }, h.sorted_keys(Class()))
  end)

  it("takes a lone function for the constructor, with or without props", function()
    for _, class in ipairs({ Class(nothing), Class(nothing, nil, {}), Class(nothing, false) }) do
      assert.equal(nothing, class._ctor)
      assert.is_nil(class._base)
    end
  end)

  it("copies a table base shallowly and once", function()
    local base = Class(nothing)
    base.shared, base[1], base[2.5], base[true] = {}, "one", "float", false
    local child = Class(base, nothing)
    base.later = 1
    assert.equal(base, child._base)
    assert.equal(base.shared, child.shared)
    assert.same({ "one", "float", false }, { child[1], child[2.5], child[true] })
    assert.is_nil(child.later)
  end)

  it("takes any table for a base, and ignores its metatable", function()
    local child = Class(setmetatable({ own = 1 }, { __index = { far = 2 } }))
    assert.equal(1, child.own)
    assert.is_nil(child.far)
  end)

  it("copies the base as pairs lists it", function()
    local base = setmetatable({ raw = 1 }, {
      __pairs = function()
        return next, { listed = 2 }
      end,
    })
    local key, value = pairs(base)(select(2, pairs(base)))
    assert.equal(value, Class(base)[key])
    assert.same({ [key] = value }, subject.ClassRegistry[Class(base)])
  end)

  it("keeps a second copy of what was inherited in ClassRegistry", function()
    local base = Class(nothing)
    base.Method = nothing
    local child = Class(base, print)
    child.Method = print
    local inherited = subject.ClassRegistry[child]
    assert.same(h.sorted_keys(base), h.sorted_keys(inherited))
    assert.equal(nothing, inherited.Method)
    assert.equal(nothing, inherited._ctor)
    assert.equal(base, inherited.__index)
    assert.same({}, subject.ClassRegistry[base])
  end)

  it("ignores other bases", function()
    for _, base in ipairs({ "Name", 5, true, print }) do
      local class = Class(base, nothing)
      assert.is_nil(class._base)
      assert.equal(nothing, class._ctor)
    end
  end)

  it("does not inherit the constructor", function()
    local record, calls = h.recorder()
    local child = Class(Class(record))
    child()
    assert.is_nil(child._ctor)
    assert.equal(0, #calls)
  end)

  it("is its own __index without props", function()
    local class = Class(nothing)
    assert.equal(class, class.__index)
    assert.is_nil(class.__newindex)
  end)

  it("shares two metamethods between all classes with props, even empty ones", function()
    local first, second = Class(nothing, nil, {}), Class(nothing, nil, { x = nothing })
    assert.same({ "function", "function" }, { type(first.__index), type(first.__newindex) })
    assert.equal(first.__index, second.__index)
    assert.equal(first.__newindex, second.__newindex)
  end)

  it("lets a child without props inherit __newindex, so that its first write fails", function()
    local object = Class(Class(nothing, nil, {}))()
    assert.is_nil(object.field)
    assert.matches(
      "attempt to index",
      h.error_of(function()
        object.field = 1
      end)
    )
  end)
end)

describe("ReloadedClass", function()
  it("drops the class from ClassRegistry", function()
    local class = Class(nothing)
    subject.ReloadedClass(class)
    assert.is_nil(subject.ClassRegistry[class])
  end)
end)

describe("HandleClassInstanceTracking", function()
  it("can be called every frame, and returns nothing", function()
    for _ = 1, 300 do
      assert.equal(0, select("#", subject.HandleClassInstanceTracking()))
    end
  end)
end)
