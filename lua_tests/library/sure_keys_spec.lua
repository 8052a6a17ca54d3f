local h = require("lua_tests.support.helpers")
local Class = require("fastclass").Class

-- Defines a class whose constructor has that body, and gives its sure keys as text, or nil if it gets no literal.
local function sure_keys(body, base, props)
  local source = "local Base, helper = ... local Child Child = function(self, x, ...) %s end return Child"
  local class = Class(base, h.evaluate(source:format(body), base, h.nothing), props)
  local keys, classes = h.internal("class.sure_keys")(class, props)
  return keys and table.concat(keys, " "), #classes
end

local function base_with(body)
  return Class(h.evaluate("return function(self, x) " .. body .. " end"))
end

describe("the sure keys of a constructor", function()
  local it_on_luajit = h.it_if(h.is_luajit, "only LuaJIT's bytecode is read", it, pending)

  for body, expected in pairs({
    [""] = "",
    ["self.a = x self.b = 1 self.a = 2"] = "a b",
    ["self.a, self.b = x or 0, x and 1 or 2 self.c = {}"] = "b a c",
    ["self.a = self.b + self[x] + self[1] self.c = helper(x, ...)"] = "a c",
    ["local other = {} other.a = 1 other[x] = 1 self.b = other"] = "b",
    -- Literal nils.
    ["self.a = nil self.b = false"] = "b",
    ["self.a, self.b, self.c = nil, 1 self.d, self.e = x"] = "b d",
    -- Jumps and returns.
    ["self.a = 1 if x then self.b = 1 else self.c = 1 end self.d = 1"] = "a d",
    ["for _ = 1, x do self.a = 1 end self.b = 1"] = "b",
    ["for _ in pairs(x) do self.a = 1 end self.b = 1"] = "b",
    ["while x do self.a = 1 end self.b = 1"] = "b",
    ["goto later self.a = 1 ::later:: self.b = 1"] = "b",
    ["self.a = 1 if x then return end self.b = 1"] = "a",
    ["self.a = 1 if x then return helper() end self.b = 1"] = "a",
    ["self.a = 1 if x then return ... end self.b = 1"] = "a",
    -- Other code gets `self`.
    ["self.a = 1 helper(self) self.b = 1"] = "a",
    ["self.a = 1 self:Start() self.b = 1"] = "a",
    ["self.a = 1 x.owner = self self.b = 1"] = "a",
    ["self.a = 1 x[self] = true self.b = 1"] = "a",
    ["self.a = 1 Global = self self.b = 1"] = "a",
    ["self.a = 1 self.me = self self.b = 1"] = "a",
    ["self.a = 1 self = {} self.b = 1"] = "a",
    ["self.a = function() end self.b = function() return self end self.c = 1"] = "a",
    -- Keys that are not names.
    ["self.a = 1 self[x] = 1"] = false,
    ["self.a = 1 helper(self) if x then self[1] = 1 end"] = false,
    ["self.a = 1 table.insert(self, x)"] = false,
    ["self.a = 1 rawset(self, x, 1)"] = false,
  }) do
    it_on_luajit(("are %s in: %s"):format(expected and "'" .. expected .. "'" or "not used", body), function()
      assert.equal(expected or nil, (sure_keys(body)))
    end)
  end

  it_on_luajit("are at most 16", function()
    local stores = ("abcdefghijklmnopqr"):gsub(".", "self.%0 = 1 ")
    assert.equal("a b c d e f g h i j k l m n o p", (sure_keys(stores)))
  end)

  it_on_luajit("include the base's, however its constructor is reached", function()
    local base = base_with("self.p = 1 if x then return end self.q = 1")
    for _, call in ipairs({
      "Base._ctor(self, x or 1)",
      "self._base._ctor(self, ...)",
      "Child._base._ctor(self)",
    }) do
      assert.same({ "a p b", 2 }, { sure_keys("self.a = 1 " .. call .. " self.b = 1", base) })
    end
    assert.same({ "p", 2 }, { sure_keys("return Base._ctor(self)", base) })
  end)

  it_on_luajit("lack the base's if that call may be skipped, or comes too late", function()
    local base = base_with("self.p = 1")
    assert.equal("b", (sure_keys("if x then Base._ctor(self) end self.b = 1", base)))
    assert.equal("", (sure_keys("Base._ctor(self, self:Name()) self.b = 1", base)))
    assert.equal("", (sure_keys("pcall(Base._ctor, self) self.b = 1", base)))
    assert.equal("", (sure_keys("x._ctor(self) self.b = 1", base)))
  end)

  it_on_luajit("end where the base hands self on, and are not used if it stores a computed key", function()
    local body = "Base._ctor(self) self.b = 1"
    assert.equal("p", (sure_keys(body, base_with("self.p = 1 x(self)"))))
    assert.equal("", (sure_keys(body, Class(print))))
    assert.is_nil((sure_keys(body, base_with("self[x] = 1"))))
  end)

  it_on_luajit("lack props, and end at a setter that hands self on", function()
    local function with_setter(body)
      return (sure_keys("self.a = 1 self.prop = 1 self.b = 1", nil, { prop = base_with(body)._ctor }))
    end
    assert.equal("a b", with_setter("self.prop, self.changed = x, self.inst.Name()"))
    assert.equal("a", with_setter("self:Changed()"))
    assert.is_nil(with_setter("self[#self + 1] = x"))
  end)

  it_on_luajit("are no more after the constructor has been compiled", function()
    local function constructor(self, is_client)
      self.a = 1
      if is_client then
        return
      end
      self.b = 1
    end
    for round = 1, 2000 do
      coroutine.wrap(constructor)({}, round % 2 == 0)
    end
    assert.same({ "a" }, (h.internal("class.sure_keys")(Class(constructor))))
  end)

  it_on_luajit("are not looked for in anything but a Lua function", function()
    for _, constructor in ipairs({ print, pairs, {}, 5 }) do
      assert.is_nil((h.internal("class.sure_keys")(Class(nil, constructor))))
    end
  end)
end)
