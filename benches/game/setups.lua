-- The ways in which the game can get its Class.
local lag = require("benches.game.lag")
local leaks = require("benches.game.leaks")
local stubs = require("benches.game.stubs")

local setups = {}

local function report(format, ...)
  io.stderr:write(format:format(...), "\n")
end

setups.class = { before_boot = stubs.nothing }

-- In place of class.lua from the start.
setups.fastclass = {
  before_boot = function()
    require("fastclass").install()
  end,
}

setups.heap = {
  before_boot = function()
    assert(require("fastclass.heap").enable())
    require("fastclass").install()
  end,
}

-- Over class.lua, just before mods load.
setups.late = {
  before_boot = function()
    local fastclass = require("fastclass")
    function _G.TheSim.ClearFileSystemAliases()
      report("adopted %d classes", fastclass.install())
    end
  end,
}

-- Through the game's own mod loader, from the folder that compare.sh fills.
local function as_mod(library_path, engine, other_mods, after_play)
  local folders, overrides = { "fastclass" }, "fastclass = { enabled = true }"
  for folder in stubs.words(other_mods) do
    table.insert(folders, 1, folder)
    overrides = ("%s, %s = { enabled = true }"):format(overrides, folder)
  end
  return {
    mods_folder = "build/game/mods",
    before_boot = function()
      package.cpath = library_path
      _G.MODS_ENABLED, _G.DIST_PLATFORM = true, "Steam"
      _G.TheSim.GetModDirectoryNames = stubs.const(folders)
      function _G.TheSim.GetPersistentString(_, name, callback)
        local is_overrides = name:find("modoverrides") ~= nil
        callback(is_overrides, is_overrides and "return { " .. overrides .. " }" or "")
      end
    end,
    after_play = function()
      local fastclass = assert(package.loaded.fastclass, "the mod did not load")
      assert(fastclass.engine == engine, "the mod runs the wrong engine")
      assert(
        _G.Class == fastclass.Class and _G.WitnessedClass == fastclass.Class,
        "the old Class is still in use"
      )
      assert(_G.EntityScript.is_a == fastclass.Class().is_a, "EntityScript was not adopted")
      assert(require("fastclass.tracking").why(_G.TheWorld) == "TheWorld")
      report("the mod ran the %s engine", engine)
      after_play()
    end,
  }
end

setups.mod = as_mod("", "lua", "witness", leaks.measure_cost)
setups.native_mod = as_mod(package.cpath, rawget(_G, "jit") and "lua" or "direct", "witness", stubs.nothing)

-- With two mods that leak, once the world has been played.
setups.leaks = as_mod("", "lua", "witness lanterns trophies", leaks.walk_through)

-- With two mods that are slow, and one that only wraps.
setups.lag =
  as_mod("", "lua", "witness busy_loop whole_map wrapper", rawget(_G, "jit") and stubs.nothing or lag)

-- Profiled all along, to show that the world is the same.
setups.profiled = as_mod("", "lua", "witness", stubs.nothing)
function setups.profiled.before_play()
  _G.c_profile(3)
end

return setups
