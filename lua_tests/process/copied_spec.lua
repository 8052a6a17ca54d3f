-- The single file, copied into a game's own folder outside the checkout.
local h = require("lua_tests.support.helpers")
local process = require("lua_tests.support.process")

local LIBRARY = os.getenv("LUA_CPATH"):match("^%./(build/[^;]*)%?%.so")
local NATIVE_ENGINE = h.is_luajit and "lua" or "direct"

-- `prepare` is shell code that may add to the folder $game/third_party.
local function in_game(prepare, code)
  local game = process.shell("mktemp -d"):gsub("\n", "")
  local output = process.shell(
    ("game=%s && mkdir $game/third_party && cp build/fastclass.lua $game/third_party && %s"):format(
      game,
      prepare
    )
  ) .. process.lua(
    code:gsub("GAME", game),
    { LUA_PATH = game .. "/?.lua", LUA_CPATH = game .. "/?.so", FASTCLASS_ENGINE = "" }
  )
  process.shell("rm -r " .. game)
  return output
end

local USE = [[
  local Class = require "third_party.fastclass"
  local heap = require "third_party.fastclass.heap"
  assert(require("third_party.fastclass.cocos.quick").class("Hero").new() and Class(function(self) self.x = 1 end)().x)
  print(Class.engine, heap.enable() or false)]]

describe("the single file in a game's folder", function()
  local it_with_library = h.it_if(LIBRARY, "this run has no native library", it, pending)
  local beside = ("cp %sfastclass.so $game/third_party"):format(LIBRARY or "")

  it("works under any prefix, and so do its submodules", function()
    assert.equal("lua\tfalse\n", in_game("true", USE))
    assert.equal(
      "table\n",
      in_game("true", 'require "third_party/fastclass" print(type(require "third_party/fastclass/ecs"))')
    )
  end)

  it_with_library("uses the library that lies beside it", function()
    assert.equal(NATIVE_ENGINE .. "\ttrue\n", in_game(beside, USE))
  end)

  it("says why a library does not load, and goes on", function()
    local output = in_game("echo broken >$game/third_party/fastclass.so", USE)
    assert.matches(
      "^fastclass goes on in Lua, as it cannot use .*third_party/fastclass.so: .+\nlua\tfalse\n$",
      output
    )
  end)

  it_with_library("says that a library is of another version, and goes on", function()
    local output = in_game(
      beside
        .. [[ && sed -i 's/^local VERSION, sources = ".*"/local VERSION, sources = "9.9.9"/' $game/third_party/fastclass.lua]],
      USE
    )
    assert.matches("it is version [%d.]+, and this file is 9.9.9\nlua\tfalse\n$", output)
  end)

  it_with_library("is plain Lua where it cannot know its path, as in an archive", function()
    local archive = [[
      package.preload["third_party.fastclass"] = (loadstring or load)(io.open("GAME/third_party/fastclass.lua"):read("*a"), "=archive") ]]
    assert.equal("lua\tfalse\n", in_game(beside, archive .. USE))
  end)

  it_with_library("and the library serve each other, whichever is first", function()
    local prepare = ("cp %sfastclass.so $game"):format(LIBRARY)
    local both = 'local first, second = require "%s", require "%s" print(first == second, first.engine, %s)'
    local submodules = 'require "fastclass.ecs" == require "third_party.fastclass.ecs"'
    assert.equal(
      "true\tlua\ttrue\n",
      in_game(prepare, both:format("third_party.fastclass", "fastclass", submodules))
    )
    local expected = "true\t" .. NATIVE_ENGINE .. "\ttrue\n"
    assert.equal(expected, in_game(prepare, both:format("fastclass", "third_party.fastclass", submodules)))
  end)

  it_with_library("is the very text that the library embeds", function()
    local read = require("lua_tests.support.originals").read
    assert(read(LIBRARY .. "fastclass.so"):find(read("build/fastclass.lua"), 1, true))
  end)

  it("has every Lua file of src", function()
    local command =
      "cd src && find * -name '*.lua' ! -path loader.lua ! -path prelude.lua | LC_ALL=C sort | diff modules.txt - | grep '^[<>] [^#]' || true"
    assert.equal("", process.shell(command))
  end)

  it("raises an error for an internal module that is missing", function()
    local output = in_game(
      [[sed -i 's/^sources."class.setters".*/local _ = function(require, ...)/' $game/third_party/fastclass.lua]],
      USE
    )
    assert.matches("fastclass has no internal module class.setters", output)
  end)

  it("is made by this Lua alone, from any folder", function()
    local command =
      'cd / && lua=$(command -v %s) && %s "$lua" "$OLDPWD/scripts/bundle.lua" | cmp - "$OLDPWD/build/fastclass.lua"'
    assert.equal("", process.shell(command:format(os.getenv("LUA"), "LUA_PATH= LUA_CPATH=")))
  end)
end)
