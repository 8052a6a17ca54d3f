local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

local ONLY_LUA = h.is_luajit or os.getenv("SUBJECT") == "file"

local function load_with(name)
  return lua(
    'print(select(2, pcall(function() return require("fastclass").engine end)))',
    { FASTCLASS_ENGINE = name }
  )
end

describe("FASTCLASS_ENGINE", function()
  it("defaults to the fastest engine that can run", function()
    assert.equal(ONLY_LUA and "lua\n" or "direct\n", load_with(""))
  end)

  it("gives the lua engine for `lua`", function()
    assert.equal("lua\n", load_with("lua"))
  end)

  it("gives the direct engine, or says that it cannot run", function()
    local refusal = 'FASTCLASS_ENGINE: "direct" cannot run here; the choices are: lua\n'
    assert.equal(ONLY_LUA and refusal or "direct\n", load_with("direct"))
  end)

  it("lists the choices for an unknown name", function()
    for _, name in ipairs({ "api", "requested", "%s" }) do
      assert.equal(
        ('FASTCLASS_ENGINE: "%s" is not an engine; the choices are: direct, lua\n'):format(name),
        load_with(name)
      )
    end
  end)
end)
