local h = require("lua_tests.support.helpers")
local fastclass = require("fastclass")

describe("the module", function()
  it("has exactly its documented fields", function()
    assert.same({
      "Class",
      "ClassRegistry",
      "HandleClassInstanceTracking",
      "ReloadedClass",
      "_VERSION",
      "addsetter",
      "engine",
      "install",
      "makereadonly",
      "removesetter",
    }, h.sorted_keys(fastclass))
  end)

  it("has the version of the crate", function()
    local read = require("lua_tests.support.originals").read
    assert.equal(fastclass._VERSION, read("Cargo.toml"):match('\nversion = "(.-)"'))
  end)

  it("runs the engine that was asked for", function()
    local default = (h.is_luajit or os.getenv("SUBJECT") == "file") and "lua" or "direct"
    assert.equal(os.getenv("EXPECTED_ENGINE") or os.getenv("FASTCLASS_ENGINE") or default, fastclass.engine)
  end)

  it("is Class when called", function()
    local base = fastclass(h.nothing)
    local class = fastclass(base, h.nothing, { x = h.nothing })
    assert.equal(base, class._base)
    assert.same({ "x" }, h.sorted_keys(class()._))
  end)

  it("reports a cycle of _base, on which class.lua would hang", function()
    local class = fastclass(h.nothing)
    class._base = class
    assert.matches("cycle", h.error_of(class.is_a, class(), {}))
  end)
end)
