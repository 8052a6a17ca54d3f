-- The mod, under a few lines that stand for the game.
local lua = require("lua_tests.support.process").lua

local function play(code)
  return lua('dofile("lua_tests/support/game.lua") ' .. code, { FASTCLASS_ENGINE = "" })
end

local STARTED = "^fastclass [%d.]+ adopted 2 classes, with the lua engine\n"

describe("the mod", function()
  it("installs once, and updates the Class that other mods captured", function()
    assert.matches(
      STARTED .. "$",
      play([[
      local other, own = add_mod("a/"), add_mod("b/")
      own.Class = print
      start()
      assert(Class == require("fastclass").Class and other.Class == Class and own.Class == print)
      hear()]])
    )
  end)

  it("reports every so many days, if asked to", function()
    assert.equal("nil\n", play("start({ report_days = 0 }) forget() print(tostring(NewDay)) hear()"))
    local output = play("start({ report_days = 2 }) forget() NewDay() hear() NewDay() hear()")
    assert.matches("^\nfastclass: no removed entities are still held\nfastclass: the census", output)
  end)

  it("says why it cannot install, and still has its commands", function()
    local output = play([[
      local stock = Class
      function Class(...) return stock(...) end
      dofile("lua_tests/support/strict.lua")
      start() Held = Removed("log") c_leaks() hear()]])
    assert.matches("^fastclass cannot replace.*wrapped.*all the same.\nfastclass: 1 removed", output)
  end)

  it("starts in world generation, and in its folder for clients", function()
    assert.matches(
      STARTED .. "fastclass: no removed",
      play('start(nil, { "modworldgenmain.lua" }) c_leaks() hear()')
    )
    local output = play([[
      local info = {}
      run(io.open("build/mods/fastclass-client/modinfo.lua"):read("*a"), "=modinfo", info)
      start(nil, nil, "fastclass-client") hear()
      assert(info.client_only_mod and info.priority > 1e308 and info.priority < 1 / 0)
      io.write(info.api_version, " ", info.api_version_dst)]])
    assert.matches(STARTED .. "6 10$", output)
  end)
end)
