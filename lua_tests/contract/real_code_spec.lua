-- What the game and its mods are known to do. The row about strict.lua is in process/install_spec.
local h = require("lua_tests.support.helpers")
local subject = h.subject()
local Class, nothing = subject.Class, h.nothing

local function set_inst(self, inst)
  self.inst = inst
end

local function deepcopy(value, seen)
  if type(value) ~= "table" then
    return value
  elseif not seen[value] then
    seen[value] = {}
    for key, item in pairs(value) do
      seen[value][deepcopy(key, seen)] = deepcopy(item, seen)
    end
    setmetatable(seen[value], getmetatable(value))
  end
  return seen[value]
end

describe("real code", function()
  local class, object, record, calls

  before_each(function()
    record, calls = h.recorder()
    class = h.warmed(Class(set_inst, nil, { size = record }), "inst")
    object = class("inst")
  end)

  it("reads and writes a slot by hand, also inside the setter", function()
    rawget(object, "_").size[1] = 3
    assert.same({ 3, 0 }, { object.size, #calls })
    object._.size[2] = function(self, size)
      assert.equal(size, rawget(self, "_").size[1])
      rawget(self, "_").size[1] = math.min(size, 40)
    end
    object.size = 99
    assert.equal(40, object.size)
  end)

  it("replaces setters, and adds and deletes slots, on one instance", function()
    local other = class("other")
    object._.size[2], object._.extra = nothing, { "added", record }
    object.size, object.extra = 1, "changed"
    assert.same({ { n = 3, object, "changed", "added" } }, calls)
    object._.size = nil
    object.size, other.size = 2, 3
    assert.same({ 2, 2 }, { rawget(object, "size"), #calls })
    assert.is_nil(other.extra)
  end)

  it("replaces _ctor, after finding the very function that it gave", function()
    assert.equal(set_inst, class._ctor)
    class._ctor = function(self, ...)
      set_inst(self, ...)
      self.patched = true
    end
    assert.same({ "_", "inst", "patched" }, h.sorted_keys(class("inst")))
    class._ctor = nil
    assert.same({ "_" }, h.sorted_keys(class("inst")))
  end)

  it("edits or replaces the upvalue props of __call", function()
    local call = getmetatable(class).__call
    local position, props = h.upvalue(call, "props")
    props.added = print
    assert.same({ size = { nil, record }, added = { nil, print } }, h.warmed(class, "inst")()._)
    props.size, props.added = nil, nothing
    assert.same({ added = { nil, nothing } }, class()._)
    debug.setupvalue(call, position, { other = print })
    assert.same({ other = { nil, print } }, class()._)
    debug.setupvalue(call, position, nil)
    assert.is_nil(rawget(h.warmed(Class(nothing))(), "_"))
    assert.matches("attempt to index", h.error_of(class, "inst"))
  end)

  it("gives props to a class that had none, with the upvalues of Class", function()
    local plain = h.warmed(Class(set_inst), "inst")
    local call = getmetatable(plain).__call
    debug.setupvalue(call, h.upvalue(call, "props"), { inst = record })
    plain.__index = select(2, h.upvalue(Class, "__index"))
    plain.__newindex = select(2, h.upvalue(Class, "__newindex"))
    assert.equal("watched", plain("watched").inst)
    assert.equal("watched", calls[1][2])
  end)

  it("wraps __newindex and calls it with other keys, and lends both metamethods", function()
    local newindex = class.__newindex
    class.__newindex = function(self, key, value)
      newindex(self, key == "alias" and "size" or key, value)
    end
    object.alias = 5
    assert.equal(5, object.size)

    local borrower = setmetatable(
      { _ = { y = { 1, record } } },
      { __index = class.__index, __newindex = newindex, z = 3 }
    )
    borrower.y = 2
    assert.same({ 2, 3, 2 }, { borrower.y, borrower.z, #calls })
  end)

  it("adds methods and metamethods later, replaces __call and builds instances by hand", function()
    assert.is_nil(object.Late)
    class.Late = print
    class.__add = function()
      return "sum"
    end
    assert.same({ print, "sum" }, { object.Late, object + object })

    local call = getmetatable(class).__call
    getmetatable(class).__call = function(_, inst)
      return call(nil, inst .. "!")
    end
    assert.equal("inst!", class("inst").inst)

    local by_hand = setmetatable({ _ = {} }, class)
    assert.same({ print, true }, { by_hand.Late, by_hand:is_a(class) })
  end)

  it("deep-copies instances and classes", function()
    object.size = 1
    local copy = deepcopy(object, {})
    copy.size = 2
    assert.same({ 1, 2, 2 }, { object.size, copy.size, #calls })

    local class_copy = deepcopy(class, {})
    assert.equal(class, getmetatable(class_copy("inst")))
    assert.equal(2, setmetatable(copy, class_copy).size)
  end)

  it("keeps a wrapped object in _, and adds and removes __eq", function()
    local Proxy = Class(function(self, wrapped)
      rawset(self, "_", wrapped)
    end)
    Proxy.__index = function(self, key)
      return rawget(self, "_")[key]
    end
    local first, second = h.warmed(Proxy, object)(object), Proxy(object)
    assert.same({ "inst", false }, { first.inst, first == second })
    Proxy.__eq = function(a, b)
      return rawequal(rawget(a, "_"), rawget(b, "_"))
    end
    assert.is_true(first == second)
    Proxy.__eq = nil
    assert.is_false(first == second)
  end)

  it("empties and refills a class table, as hot reload does", function()
    local reloaded = Class(record, nil, { size = nothing })
    reloaded.New = print
    for key in pairs(class) do
      class[key] = nil
    end
    assert.is_nil(object.is_a)
    for key, member in pairs(reloaded) do
      class[key] = subject.ClassRegistry[reloaded][key] or member
    end
    subject.ReloadedClass(reloaded)
    assert.equal(print, object.New)
    assert.equal(class, getmetatable(class("again")))
    assert.equal("again", calls[1][2])
  end)

  it("finds its caller with debug.getinfo(3) in a constructor or setter", function()
    local callers = {}
    local function note_caller()
      callers[debug.getinfo(3, "f").func] = true
    end
    local Inspecting = Class(note_caller, nil, { x = note_caller, [1] = note_caller })
    local function caller()
      for _ = 1, 32 do
        local inspecting = Inspecting()
        inspecting.x, inspecting[1] = 1, 1
      end
    end
    caller()
    assert.same({ [caller] = true }, callers)
  end)

  it("yields in a constructor", function()
    local Patient = Class(function(self)
      self.answer = coroutine.yield("question")
    end)
    for round = 1, 32 do
      local step = coroutine.wrap(function()
        return Patient()
      end)
      assert.equal("question", step())
      assert.equal(round, step(round).answer)
    end
  end)

  h.it_if(not h.is_puc51, "5.1 cannot yield across a metamethod", it, pending)(
    "yields in a setter",
    function()
      object._.size[2] = function(_, size)
        record(coroutine.yield(size))
      end
      local step = coroutine.wrap(function()
        object.size = 1
        return select("#", class.__newindex(object, "size", 2, "extra"))
      end)
      assert.same({ 1, 2, 0 }, { step(), step("a"), step("b") })
      assert.same({ { n = 1, "a" }, { n = 1, "b" } }, calls)
    end
  )

  it("saves the setter of a read-only field with string.dump, and loads it again", function()
    subject.makereadonly(object, "inst")
    local slot = object._.inst
    slot[2] = assert((rawget(_G, "loadstring") or load)(string.dump(slot[2])))
    object.inst = "inst"
    assert.matches("Cannot change read only property", h.error_of(class.__newindex, object, "inst", "other"))
  end)

  -- Up to Lua 5.3.4, such a key is freed while its node still calls it a string. One this long goes back to the
  -- system, so that reading it crashes even without a sanitizer.
  local function set_and_clear_key(cache, id)
    local key = ("loading"):rep(20000) .. id
    cache[key] = true
    cache[key] = nil
    return key
  end

  it("makes a weak cache, whose constructor sets and clears computed keys #slow", function()
    local Cache = Class(function(self, id)
      self.id, self.hits, self.misses = id, 0, 0
      set_and_clear_key(self, id)
      collectgarbage()
    end)
    Cache.__mode = "kv"
    for id = 1, 70 do
      assert.same({ "hits", "id", "misses" }, h.sorted_keys(Cache(id)))
    end
  end)

  it("inherits from a weak table that has had computed keys, or takes it as props", function()
    local weak = setmetatable({ a = print, b = print, c = print, d = print, e = print }, { __mode = "kv" })
    -- Lua itself would read a freed key when it stores the next, so all stay alive until the last is stored.
    local keys = {}
    for id = 1, 3 do
      keys[id] = set_and_clear_key(weak, id)
    end
    for id in ipairs(keys) do
      keys[id] = false
    end
    collectgarbage()
    local child, with_props = Class(weak), Class(nil, nil, weak)()
    collectgarbage()
    assert.same({ print, { nil, print } }, { child.e, with_props._.e })
  end)

  it("raises tables from constructors and setters", function()
    local problem = {}
    local function raise()
      error(problem)
    end
    object._.size[2] = raise
    assert.equal(problem, h.error_of(class.__newindex, object, "size", 1))
    assert.equal(1, object.size)
    class._ctor = raise
    assert.equal(problem, h.error_of(class))
    assert.equal("string", type(h.error_of(class.__index, 5)))
  end)

  it("nests setters 90 deep", function()
    object._.size[2] = function(self, size)
      if size < 90 then
        self.size = size + 1
      end
    end
    object.size = 1
    assert.equal(90, object.size)
  end)
end)

describe("a serializer that follows functions and their upvalues", function()
  local is_plain_lua = not h.is_luajit and not h.presizes()
  h.it_if(is_plain_lua, "only the lua engine on stock Lua promises it", it, pending)(
    "reaches no C function but Lua's own from an instance",
    function()
      local own = {}
      for _, value in pairs(_G) do
        own[value] = true
      end
      local queue, seen = { h.warmed(Class(Class(nothing), nothing, { size = nothing }))() }, { [_G] = true }
      local function visit(value)
        if (type(value) == "table" or type(value) == "function") and not seen[value] then
          queue[#queue + 1], seen[value] = value, true
        end
      end
      for _, value in ipairs(queue) do
        if type(value) == "table" then
          visit(getmetatable(value))
          for key, item in next, value do
            visit(key)
            visit(item)
          end
        elseif debug.getinfo(value, "S").what == "C" then
          assert.is_true(own[value])
        else
          for position = 1, debug.getinfo(value, "u").nups do
            local name, upvalue = debug.getupvalue(value, position)
            visit(name ~= "_ENV" and upvalue)
          end
        end
      end
      assert.is_true(#queue > 10)
    end
  )
end)
