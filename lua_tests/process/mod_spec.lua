-- The mod, under a few lines that stand for the game.
local lua = require("lua_tests.support.process").lua

local GAME = [[
  dofile("lua_tests/model/class.lua")
  package.path, package.cpath, kleiloadlua = "", "", loadfile
  local loadstring, setfenv = loadstring, setfenv
  ModManager = { mods = {} }
  local function run(chunk, name, environment)
    local main = assert((loadstring or load)(chunk, name, "t", environment))
    return (setfenv and setfenv(main, environment) or main)()
  end
  run([=[EntityScript = Class(function(self, prefab) self.prefab = prefab end)
    function EntityScript:IsValid() return not self.is_removed end
    function Removed(prefab) local inst = EntityScript(prefab) inst.is_removed = true return inst end
    TheWorld = EntityScript("world") TheWorld.listeners = {}
    function TheWorld:WatchWorldState(_, listener) NewDay = listener end
    function GetDebugEntity() return TheWorld.selected end]=], "@scripts/game.lua", _G)
  local function add_mod(root, name, options)
    local mod = { GLOBAL = _G, MODROOT = root, modinfo = { name = name }, Class = Class }
    function mod.GetModConfigData(option) return (options or {})[option] end
    function mod.AddSimPostInit(action) action() end
    table.insert(ModManager.mods, mod)
    return mod
  end
  local function start(options, files, folder)
    local mod = add_mod("build/mods/" .. (folder or "fastclass") .. "/", "fastclass", options)
    for _, file in ipairs(files or { "modworldgenmain.lua", "modmain.lua" }) do
      run(io.open(mod.MODROOT .. file):read("*a"), "@" .. mod.MODROOT .. file, mod)
    end
  end
  local function other_mod(folder, name, code) run(code, "@../mods/" .. folder .. "/modmain.lua", add_mod("../mods/" .. folder .. "/", name)) end
  local print, said = print, {}
  function _G.print(line) said[#said + 1] = line end
  local function hear() print(table.concat(said, "\n")) said = {} end
]]

local function play(code)
  return lua(GAME .. code, { FASTCLASS_ENGINE = "" })
end

local STARTED = "^fastclass [%d.]+ adopted 1 classes, with the lua engine\n"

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

  it("names each mod that leaks, and does not blame the game", function()
    local output = play([[
      start() said = {}
      other_mod("ears", "Big Ears", [=[
        for place = 1, 3 do
          local inst = GLOBAL.Removed("spider")
          GLOBAL.TheWorld.listeners[place] = function() return inst end
        end
        GLOBAL.TheWorld.cache = { GLOBAL.Removed("log"), GLOBAL.Removed("log") }
        GLOBAL.Removed("let go")
        last = GLOBAL.Removed("pig")]=])
      c_leaks() hear()]])
    assert.equal(
      [[
fastclass: 6 removed entities are still held
     3 spider: mod "Big Ears", ../mods/ears/modmain.lua:3
         TheWorld.listeners[*] -> upvalue inst
     2 log: owner unknown: search the mods for "cache"
         TheWorld.cache[*]
     1 pig: mod "Big Ears", its environment
         ModManager.mods[2].last
]],
      output
    )
  end)

  it("shows from the second census on what grew, tables included", function()
    local output = play([[
      start({ rows = 1 }) said = {}
      other_mod("diary", "Diary", "local days = {}\nfunction GLOBAL.Write() days[#days + 1] = GLOBAL.EntityScript() end")
      c_census()
      for _ = 1, 100 do Write() end
      c_census() hear()]])
    assert.matches("again later.*classes that have grown\n[^\n]*\n  100 +%d+  EntityScript", output)
    assert.matches(
      '\n   100 more entries: mod "Diary", ../mods/diary/modmain.lua:2\n +Write %-> upvalue days\n$',
      output
    )
  end)

  it("says what holds the selected entity, or one in the console's own variable", function()
    local output = play([[
      start() said = {}
      c_why()
      TheWorld.selected, Mine, Other = Removed(), Removed(), Removed()
      TheWorld.listeners[1] = Other
      c_why() c_why(Mine) c_why(Other) hear()]])
    assert.matches(
      "c_select.*by TheWorld.selected\n.*by only the global Mine\n.*by TheWorld.listeners%[1%]\n$",
      output
    )
  end)

  it("reports every so many days, if asked to", function()
    assert.equal("nil\n", play("start({ report_days = 0 }) print(NewDay)"))
    local output = play("start({ report_days = 2 }) said = {} NewDay() hear() NewDay() hear()")
    assert.matches("^\nfastclass: no removed entities are still held\nfastclass: the instances", output)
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
    local output = play(
      [[
      local info = {}
      run(io.open("build/mods/fastclass-client/modinfo.lua"):read("*a"), "=modinfo", info)
      start(nil, nil, "fastclass-client") hear()
      print(info.client_only_mod, info.api_version, info.api_version_dst, info.priority > 1e308 and info.priority < 1 / 0)]]
    )
    assert.matches(STARTED .. "true\t6\t10\ttrue\n$", output)
  end)
end)
