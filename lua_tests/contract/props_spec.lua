local h = require("lua_tests.support.helpers")
local subject = h.subject()
local Class, nothing = subject.Class, h.nothing

local LONG = ("long key "):rep(10)

describe("an instance with props", function()
  local class, object, calls

  before_each(function()
    local record
    record, calls = h.recorder()
    class = h.warmed(Class(nothing, nil, { x = record }))
    object = class()
  end)

  it("reads a slot first, then the class, else nil", function()
    class.x, class.method = "hidden", print
    assert.is_nil(object.x)
    object.x = false
    assert.is_false(object.x)
    assert.equal(print, object.method)
    assert.is_nil(object.absent)
  end)

  it("is collected even if it was the last to be read", function()
    local watcher = setmetatable({}, { __mode = "k" })
    coroutine.wrap(function()
      local last = class()
      last.x = true
      watcher[last] = last.x
    end)()
    for position in ipairs(calls) do
      calls[position] = nil
    end
    h.collect()
    assert.is_nil(next(watcher))
  end)

  it("reads the same when it is much larger than those around it", function()
    local objects = { object, class(), class() }
    for position = 1, 200 do
      objects[2]["field" .. position] = position
      subject.addsetter(objects[2], "prop" .. position, nothing)
    end
    for position, each in ipairs(objects) do
      each.x = position
    end
    for position, each in ipairs(objects) do
      assert.same({ position, position }, { each.x, each.x })
      assert.is_nil(each.absent)
    end
  end)

  it("prefers a raw field to a slot", function()
    rawset(object, "x", "raw")
    object.x = "still raw"
    assert.equal("still raw", object.x)
    assert.equal(0, #calls)
  end)

  it("raw-sets a key without a slot", function()
    object.field, object.unset = 1, nil
    assert.same({ "_", "field" }, h.sorted_keys(object))
    assert.equal(0, #calls)
  end)

  it("stores, then calls setter(object, new, old), also when nothing changed", function()
    object.x = 1
    object.x = 1
    object.x = nil
    assert.same({ { n = 3, object, 1 }, { n = 3, object, 1, 1 }, { n = 3, object, nil, 1 } }, calls)
    assert.is_nil(rawget(object, "x"))
  end)

  it("takes keys of any type", function()
    for _, key in ipairs({ 1, 2, 0.5, -0.0, 2 ^ 53, true, false, LONG, "", "a\0b", {}, print, io.stdout }) do
      class[key] = "class"
      assert.equal("class", object[key])
      subject.addsetter(object, key, nothing)
      object[key] = "slot"
      assert.same({ "slot" }, { object[key], rawget(object, key) })
      object._[key] = nil
      object[key] = "raw"
      assert.equal("raw", rawget(object, key))
    end
  end)

  it("takes equal keys for the same key", function()
    object._[1], object._[LONG] = { "integer" }, { "long" }
    assert.equal("integer", object[2 / 2])
    assert.equal("long", object[LONG:upper():lower()])
  end)

  it("reads nil and NaN as absent, and refuses to write them", function()
    assert.is_nil(object[nil])
    assert.is_nil(object[0 / 0])
    assert.matches("index is nil", h.error_of(class.__newindex, object, nil, 1))
    assert.matches("index is NaN", h.error_of(class.__newindex, object, 0 / 0, 1))
    assert.matches("index is nil", h.error_of(class.__newindex, object, nil, nil))
    assert.matches("index is NaN", h.error_of(class.__newindex, object, 0 / 0, nil))
  end)

  it("stores values that resemble nil, and clears them through __newindex", function()
    for _, value in ipairs({ false, h.is_luajit and require("ffi").new("void *") or 0 }) do
      object.field = value
      assert.is_true(rawequal(value, rawget(object, "field")))
      assert.same({ "_", "field" }, h.sorted_keys(object))
      class.__newindex(object, "field", nil)
      assert.same({ "_" }, h.sorted_keys(object))
    end
  end)

  it("still works as a metatable after a raw set gives it a metamethod", function()
    local filled = h.warmed(
      Class(function(self, fallback)
        self.__index = fallback
      end, nil, {}),
      {}
    )
    local meta = filled()
    local user = setmetatable({}, meta)
    assert.is_nil(user.key)
    meta.__index = { key = "found" }
    assert.equal("found", user.key)
  end)
end)

describe("addsetter, makereadonly and removesetter", function()
  local object

  before_each(function()
    object = Class(nothing, nil, { x = nothing })()
    object.x, object.field = 1, 2
  end)

  it("move a field into a slot, and back", function()
    local record, calls = h.recorder()
    subject.addsetter(object, "field", record)
    assert.same({ 2, record }, object._.field)
    object.field = 3
    assert.same({ { n = 3, object, 3, 2 } }, calls)
    subject.removesetter(object, "field")
    assert.equal(3, rawget(object, "field"))
    assert.is_nil(object._.field)
  end)

  it("start a slot with the value that the class gives", function()
    getmetatable(object).default = 7
    subject.addsetter(object, "default", nothing)
    assert.equal(7, object._.default[1])
  end)

  it("replace the setter of a slot that exists", function()
    local slot = object._.x
    subject.addsetter(object, "x", print)
    assert.equal(slot, object._.x)
    assert.same({ 1, print }, slot)
  end)

  it("store a read-only write, then fail if it differs", function()
    for key, value in pairs({ x = 1, field = 2 }) do
      subject.makereadonly(object, key)
      object[key] = value
      assert.matches(
        "Cannot change read only property$",
        h.error_of(function()
          object[key] = "other"
        end)
      )
      assert.equal("other", object[key])
    end
  end)

  it("refuse or ignore an object without props", function()
    local plain = Class(nothing)()
    assert.matches(
      "Class does not support read only properties$",
      h.error_of(subject.makereadonly, plain, "x")
    )
    assert.matches(
      "Class does not support property setters$",
      h.error_of(subject.addsetter, plain, "x", print)
    )
    subject.removesetter(plain, "x")
    subject.removesetter(object, "field")
    assert.is_nil(next(plain))
    assert.equal(2, object.field)
  end)
end)
