local h = require("lua_tests.support.helpers")
local Class, nothing = h.subject().Class, h.nothing

describe("ancestry:", function()
  local Root, Middle, Leaf, Other

  before_each(function()
    Root, Other = Class(nothing), Class(nothing)
    Middle = Class(Root, nothing)
    Leaf = Class(Middle, nothing, {})
  end)

  it("is_a follows _base from the metatable", function()
    local leaf = Leaf()
    assert.same(
      { true, true, true, false },
      { leaf:is_a(Leaf), leaf:is_a(Middle), leaf:is_a(Root), leaf:is_a(Other) }
    )
    assert.is_false(Root():is_a(Leaf))
  end)

  it("is_a finds an ancestor at any depth", function()
    local lineage = { Root }
    for depth = 2, 36 do
      lineage[depth] = Class(lineage[depth - 1])
    end
    for depth, class in ipairs(lineage) do
      for other_depth, other in ipairs(lineage) do
        assert.equal(other_depth <= depth, class():is_a(other))
      end
    end
  end)

  it("is_a is false for a class, for nil and for other values", function()
    assert.is_false(Leaf:is_a(Root))
    assert.is_false(Leaf:is_a(Leaf))
    assert.is_false(Leaf():is_a(nil))
    assert.is_false(Leaf():is_a("Root"))
    for _, value in ipairs({ 5, "text", true, {}, print, io.stdout }) do
      assert.is_false(Root.is_a(value, Root))
    end
    assert.is_false(Root.is_a())
    assert.is_true(Root.is_a("text", getmetatable("")))
  end)

  it("is_a ignores an instance's own field named _base, and extra arguments", function()
    local root = Root()
    root._base = Other
    assert.is_false(root:is_a(Other))
    assert.is_true(root:is_a(Root, Other))
  end)

  it("is_a sees a _base that was changed", function()
    local leaf = Leaf()
    assert.is_true(leaf:is_a(Root))
    Middle._base = Other
    assert.same({ false, true }, { leaf:is_a(Root), leaf:is_a(Other) })
    Middle._base = false
    assert.is_false(leaf:is_a(Other))
    Middle._base = 5
    assert.is_true(leaf:is_a(5))
    assert.matches("attempt to index", h.error_of(leaf.is_a, leaf, Other))
  end)

  it("is_a honours __metatable, __index and __eq that are added later", function()
    local leaf = Leaf()
    assert.is_false(leaf:is_a(Other))
    getmetatable(Root).__index = { _base = Other }
    assert.is_true(leaf:is_a(Other))

    local Twin = Class(nothing)
    assert.is_false(leaf:is_a(Twin))
    local function always()
      return true
    end
    getmetatable(Middle).__eq = always
    assert.equal(Middle == Twin, leaf:is_a(Twin))
    getmetatable(Twin).__eq = always
    assert.is_true(leaf:is_a(Twin))

    Leaf.__metatable = Other
    assert.same({ false, true }, { Root.is_a(leaf, Leaf), Root.is_a(leaf, Other) })
  end)

  it("is_a hands __eq the ancestor first, at any depth, also from a protected metatable", function()
    local lineage, seen = { Root }, {}
    for depth = 2, 7 do
      lineage[depth] = Class(lineage[depth - 1])
    end
    local function note(first, second)
      seen[#seen + 1] = rawequal(second, Other) and first
    end
    for _, class in ipairs(lineage) do
      getmetatable(class).__eq = note
    end
    setmetatable(Other, { __eq = note, __metatable = {} })
    assert.is_false(lineage[7]():is_a(Other))
    assert.equal(7, #seen)
    for depth, class in ipairs(lineage) do
      assert.is_true(rawequal(class, seen[8 - depth]))
    end
  end)

  it("is_a honours an __eq that is added while it runs", function()
    local function is_wanted_second(_, second)
      return rawequal(second, Other)
    end
    getmetatable(Root).__index = function()
      getmetatable(Other).__eq = is_wanted_second
      return setmetatable({}, { __eq = is_wanted_second })
    end
    assert.is_true(Leaf():is_a(Other))
  end)

  h.it_if(h.is_luajit, "this is PUC Lua", it, pending)("is_a compares C data in the same order", function()
    local ffi = require("ffi")
    local data = ffi.metatype(ffi.typeof("struct { int unused; }"), {
      __index = nothing,
      __eq = function(first)
        return type(first) == "cdata"
      end,
    })()
    assert.is_false(Leaf():is_a(data))
    Root._base = data
    assert.is_true(Leaf():is_a(Other))
  end)

  h.it_if(not h.is_puc51, "5.1 cannot yield across a metamethod", it, pending)(
    "is_a lets __index yield",
    function()
      getmetatable(Root).__index = function(_, key)
        return coroutine.yield(key)
      end
      local step = coroutine.wrap(function()
        return (Leaf():is_a(Other))
      end)
      assert.same({ "_base", true }, { step(), step(Other) })
    end
  )

  it("is_class asks for a raw is_instance", function()
    assert.same({ true, false, false }, { Leaf:is_class(), Leaf():is_class(), Root():is_class() })
    assert.is_true(Root.is_class({ is_instance = false }))
    assert.matches("table expected", h.error_of(Root.is_class, 5))
  end)

  it("is_instance is called with a dot, takes any value and is bound to its class", function()
    assert.same({ true, false }, { Root.is_instance(Leaf()), Leaf.is_instance(Root()) })
    for _, value in ipairs({ 5, "text", {}, Root, io.stdout }) do
      assert.is_false(Root.is_instance(value))
    end
    assert.is_false(Root.is_instance())
  end)
end)
