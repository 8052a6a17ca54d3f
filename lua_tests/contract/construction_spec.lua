local h = require("lua_tests.support.helpers")
local Class, nothing = h.subject().Class, h.nothing

-- The direct engine takes its first sample within 31 instances, and then uses a key template. So every check is
-- repeated for longer than that.
local REPEATS = 64

local function repeatedly(check)
  for _ = 1, REPEATS do
    check()
  end
end

describe("calling a class", function()
  it("makes an empty table with the class as its metatable", function()
    local class = Class(nothing)
    repeatedly(function()
      local object = class()
      assert.equal(class, getmetatable(object))
      assert.is_nil(next(object))
    end)
  end)

  it("gives each instance its own { nil, setter } for each prop", function()
    local class = Class(nothing, nil, { x = print, y = nothing })
    local previous = class()
    repeatedly(function()
      local object = class()
      assert.same({ "_" }, h.sorted_keys(object))
      assert.same({ x = { nil, print }, y = { nil, nothing } }, rawget(object, "_"))
      assert.equal(#{ nil, print }, #object._.x)
      assert.is_false(previous._.x == object._.x)
      previous = object
    end)
  end)

  it("takes props under keys of any type, with setters of any type", function()
    local key = {}
    for _, props in ipairs({ {}, { print, false }, { [key] = print, [true] = 1, [0.5] = "s" } }) do
      local class, expected = Class(nothing, nil, props), {}
      for name, setter in pairs(props) do
        expected[name] = { nil, setter }
      end
      repeatedly(function()
        assert.same(expected, class()._)
      end)
    end
  end)

  it("lists props with pairs", function()
    local props = setmetatable({ raw = print }, {
      __pairs = function()
        return next, { listed = print }
      end,
    })
    local class = Class(nothing, nil, props)
    repeatedly(function()
      assert.same({ (pairs(props)(select(2, pairs(props)))) }, h.sorted_keys(class()._))
    end)
  end)

  it("fails for props that are not a table", function()
    for _, props in ipairs({ false, 5, "text" }) do
      assert.matches("table expected", h.error_of(Class(nothing, nil, props)))
    end
  end)

  it("passes every argument, nils too, and drops the constructor's results", function()
    local received
    local class = Class(function(...)
      received = { n = select("#", ...), ... }
      return 1, 2
    end)
    repeatedly(function()
      local results = { class("a", nil, nil) }
      assert.equal(1, #results)
      assert.equal(results[1], received[1])
      assert.same({ 4, "a" }, { received.n, received[2] })
    end)
  end)

  it("passes any number of arguments", function()
    local record, calls = h.recorder()
    local class, arguments = Class(record), { 1, 2, 3, 4, 5, 6, 7, 8, 9 }
    for count = 0, #arguments do
      local object = class(h.unpack(arguments, 1, count))
      assert.same({ n = count + 1, object, h.unpack(arguments, 1, count) }, calls[count + 1])
    end
  end)

  it("shows the constructor an empty object, whatever earlier ones held", function()
    local class = Class(function(self)
      assert.is_nil(next(self))
      assert.equal("inherited", self.a)
      self.a, self.b, self.c = 1, 2, 3
    end)
    class.a = "inherited"
    repeatedly(class)
  end)

  it("takes a callable table as the constructor, whatever it holds and whoever calls Class", function()
    local constructor = setmetatable({ {}, {}, 100, false }, { __call = nothing })
    for _, class in ipairs({ Class(nil, constructor), (select(2, pcall(Class, nil, constructor))) }) do
      repeatedly(function()
        assert.equal(class, getmetatable(class()))
      end)
    end
    assert.same({ {}, {}, 100, false }, constructor)
  end)

  it("honours __index on the way to _ctor, and __call on the constructor", function()
    local record, calls = h.recorder()
    local class = Class()
    getmetatable(class).__index = { _ctor = setmetatable({}, { __call = record }) }
    repeatedly(class)
    assert.equal(REPEATS, #calls)
  end)

  it("stores fields whose names have any bytes", function()
    for _, name in ipairs({ "", "\0", "a\0b", "\r\n", '"] = error() --', "]]", "\\", "%s", "\255\128", "end" }) do
      local class = Class(
        h.evaluate(("return function(self) self[%q] = 1 end"):format(name)),
        nil,
        { [name .. "!"] = print }
      )
      local object = class()
      assert.same({ [name] = 1, _ = { [name .. "!"] = { nil, print } } }, object)
    end
  end)

  it("honours a __newindex that a class without props is given later", function()
    local class = h.warmed(Class(function(self)
      self.field = 1
    end))
    local record, calls = h.recorder()
    class.__newindex = record
    assert.is_nil(next(class()))
    assert.equal("field", calls[1][2])
  end)

  h.it_if(_VERSION ~= "Lua 5.1", "tables have no finalizers before 5.2", it, pending)(
    "honours __gc",
    function()
      local class = h.warmed(Class(function(self)
        self.field = 1
      end))
      local finalized = 0
      function class.__gc()
        finalized = finalized + 1
      end
      repeatedly(class)
      h.collect()
      assert.equal(REPEATS, finalized)
    end
  )
end)

describe("a list-like instance", function()
  local function items_in_order_of_pairs(object)
    local keys = {}
    for key in pairs(object) do
      keys[#keys + 1] = type(key) == "number" and key or nil
    end
    return table.concat(keys)
  end

  local function fill(self, items, fields)
    for item = 1, items do
      self[item] = item
    end
    for field = 1, fields do
      self["field" .. field] = field
    end
  end

  it("gives pairs its items in order", function()
    for _, fields in ipairs({ 0, 5 }) do
      local class = Class(fill)
      repeatedly(function()
        assert.equal("123", items_in_order_of_pairs(class(3, fields)))
      end)
    end
  end)

  it("does so after many instances without items", function()
    for fields = 1, 18 do
      for items = 1, 5 do
        local object = h.warmed(Class(fill), 0, fields)(items, fields)
        assert.equal(("12345"):sub(1, items), items_in_order_of_pairs(object))
        assert.same({ items, items + fields }, { #object, #h.sorted_keys(object) })
      end
    end
  end)

  local function set_five(self)
    self.a, self.b, self.c, self.d, self.e = 1, 2, 3, 4, 5
  end

  it("does so if a helper or a setter adds them before the constructor's fields", function()
    local function add_items(self)
      for item = 1, 3 do
        rawset(self, item, item)
      end
    end
    local by_helper = Class(function(self)
      add_items(self)
      self.a, self.b, self.c, self.d, self.e = 1, 2, 3, 4, 5
    end)
    local by_setter = Class(function(self)
      self.prop = 1
      self.a, self.b, self.c, self.d = 1, 2, 3, 4
    end, nil, { prop = add_items })
    assert.same(
      { "123", "123" },
      { items_in_order_of_pairs(by_helper()), items_in_order_of_pairs(by_setter()) }
    )
  end)

  it("does so once its constructor, or its base's, has been replaced", function()
    local base = Class(set_five)
    local child = h.warmed(Class(base, function(self, ...)
      base._ctor(self, ...)
    end))
    h.warmed(base)._ctor = fill
    assert.same(
      { "123", "123" },
      { items_in_order_of_pairs(base(3, 0)), items_in_order_of_pairs(child(3, 0)) }
    )
  end)

  it("does so for items that are added later, after many larger instances", function()
    for _, fields in ipairs({ 0, 1, 2, 4, 8 }) do
      for _, larger in ipairs({ 13, 17, 40 }) do
        local class = h.warmed(Class(fill), 0, larger)
        for _ = 1, 2 do
          local object, expected = class(0, fields), ""
          for item = 1, 40 do
            object[item], expected = item, expected .. item
            assert.equal(expected, items_in_order_of_pairs(object))
          end
          assert.same({ 40, 40 + fields }, { #object, #h.sorted_keys(object) })
        end
      end
    end
  end)
end)

describe("a walk with pairs that began in the constructor", function()
  -- The job takes one key in the constructor, and the rest after it has returned.
  local function start_job(self, job, fields, other_key)
    for field = 1, fields do
      self["field" .. field] = field
    end
    if other_key then
      self[other_key] = true
    end
    job.resume = coroutine.wrap(function()
      for key in pairs(self) do
        job[#job + 1] = tostring(key)
        self[key] = not job.clears or nil
        coroutine.yield(true)
      end
    end)
    job.resume()
  end

  local function check(fields, other_key, clears)
    local job = { clears = clears }
    h.warmed(Class(start_job), {}, 20)(job, fields, other_key)
    repeat
    until not job.resume()
    table.sort(job)
    local expected = {}
    start_job(expected, {}, fields, other_key)
    assert.same(h.sorted_keys(expected), { h.unpack(job) })
  end

  it("meets each key once, in an instance that is smaller than the others", function()
    for fields = 1, 16 do
      check(fields)
    end
  end)

  it("does so if it clears the keys", function()
    for fields = 3, 16 do
      check(fields, nil, true)
    end
  end)

  it("does so with a key that is not a name, or with a single item", function()
    for _, key in ipairs({ {}, true, 1000, 0.5, 1, ("long"):rep(20) }) do
      check(5, key)
      check(20, key)
    end
  end)
end)

describe("a debugger's hook", function()
  it("meets no instance that has its metatable and no slots", function()
    local class, met, incomplete = Class(nothing, nil, { fuel = nothing }), 0, 0
    debug.sethook(function()
      for position = 1, 20 do
        local _, value = debug.getlocal(2, position)
        if getmetatable(value) == class then
          met, incomplete = met + 1, incomplete + (rawget(value, "_") and 0 or 1)
        end
      end
    end, "crl")
    repeatedly(class)
    debug.sethook()
    assert.same({ true, 0 }, { met > 0, incomplete })
  end)
end)
