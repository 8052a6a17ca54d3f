local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

local ONLY_LUA = h.is_luajit or os.getenv("SUBJECT") == "file"
local CHOICES = ONLY_LUA and "lua" or "direct, api, lua"

local function load_with(name)
  return lua(
    'print(select(2, pcall(function() return require("fastclass").engine end)))',
    { FASTCLASS_ENGINE = name }
  )
end

describe("FASTCLASS_ENGINE", function()
  it("defaults to the fastest engine that can run", function()
    assert.equal(CHOICES:match("%a+") .. "\n", load_with(""))
  end)

  it("picks an engine, or lists the choices if it cannot run", function()
    for _, name in ipairs({ "direct", "api", "lua" }) do
      local refusal = ('FASTCLASS_ENGINE: "%s" cannot run here; the choices are: lua'):format(name)
      assert.equal((CHOICES:find(name) and name or refusal) .. "\n", load_with(name))
    end
  end)

  it("lists the choices for an unknown name", function()
    for _, name in ipairs({ "turbo", "requested", "%s" }) do
      assert.equal(
        ('FASTCLASS_ENGINE: "%s" is not an engine; the choices are: %s\n'):format(name, CHOICES),
        load_with(name)
      )
    end
  end)
end)
