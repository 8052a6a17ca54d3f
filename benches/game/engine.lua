-- The globals that the game's executable gives its scripts.
local entities = require("benches.game.entities")
local ordering = require("benches.game.ordering")
local stubs = require("benches.game.stubs")
local const, empty, nothing, singleton = stubs.const, stubs.empty, stubs.nothing, stubs.singleton
local words, yes, zero, floor = stubs.words, stubs.yes, stubs.zero, math.floor

local engine = {}

-- Gets each line of the game's log.
function engine.on_print(text)
  if os.getenv("VERBOSE") then
    io.stderr:write(tostring(text), "\n")
  end
end

local registry, reference_to = debug.getregistry(), {}

-- The real engine takes a reference to each of these once, and never looks at the global again.
function engine.take_references()
  for name in words("Update StaticUpdate") do
    reference_to[name] = #registry + 1
    registry[reference_to[name]] = _G[name]
  end
end

function engine.call(name, ...)
  registry[reference_to[name]](...)
end

-- stylua: ignore
local CONSTANTS = {
  PLATFORM = "LINUX_STEAM", BRANCH = "release", CONFIGURATION = "PRODUCTION", APP_VERSION = "0",
  APP_REGION = "NONE", APP_ARCHITECTURE = "x64", MODS_ROOT = "../mods/", MODS_ENABLED = false,
  RUN_GLOBAL_INIT = false, IS_STEAM_DECK = false, json_settings = "",
  createTable = empty, kleiregistermods = nothing, getrealtime = zero, walltime = zero,
  utf8char = string.char, utf8strlen = string.len, utf8substr = string.sub,
  utf8strtoupper = string.upper, utf8strtolower = string.lower,
}

local function install_loader(scripts, mods)
  local function open(name)
    local path = name:find("^scripts/") and scripts .. name:sub(8)
      or mods and name:find("^%.%./mods/") and mods .. name:sub(8)
    return path and io.open(path, "rb")
  end
  -- We have only the game's Lua files, so any other is taken to exist.
  function _G.kleifileexists(name)
    local file = open(name)
    return file and file:close() or not name:find("%.lua$")
  end
  function _G.kleiloadlua(name)
    local file = open(name)
    if not file then
      return nil
    end
    local source = file:read("*a"):gsub("^\239\187\191", "")
    file:close()
    local prelude = ordering.files[name] and "local pairs = __orderedpairs; " or ""
    return (assert(loadstring(prelude .. source, "@" .. name)))
  end
end

local function install_helpers()
  local hashes = {}
  function _G.hash(text)
    if type(text) ~= "string" then
      return text
    elseif not hashes[text] then
      local hash, lower = 0, text:lower()
      for position = 1, #lower do
        hash = (hash * 65599 + lower:byte(position)) % 2 ^ 32
      end
      hashes[text] = hash
    end
    return hashes[text]
  end
  function _G.smallhash(text)
    return _G.hash(text) % 65536
  end
  function _G.stringidsorter(first, second)
    return first < second
  end
  function _G.toarray(...)
    return { n = select("#", ...), ... }
  end
  function _G.toarrayornil(...)
    return select("#", ...) > 0 and { ... } or nil
  end
  function _G.requireeventfile()
    return setmetatable({}, { __index = const(empty) })
  end
end

local function bitwise(combine)
  return function(result, ...)
    for position = 1, select("#", ...) do
      local a, b, place = result % 2 ^ 32, select(position, ...) % 2 ^ 32, 1
      result = 0
      while a > 0 or b > 0 do
        result = result + place * combine(a % 2, b % 2)
        a, b, place = floor(a / 2), floor(b / 2), place * 2
      end
    end
    return result
  end
end

-- stylua: ignore
local BIT = {
  band = bitwise(math.min), bor = bitwise(math.max), bxor = bitwise(function(a, b) return (a + b) % 2 end),
  bnot = function(value) return 2 ^ 32 - 1 - value % 2 ^ 32 end,
  lshift = function(value, count) return value * 2 ^ count % 2 ^ 32 end,
  rshift = function(value, count) return floor(value % 2 ^ 32 / 2 ^ count) end,
}

-- stylua: ignore
local function install_services()
  local function current_tick() return entities.tick end
  local function find(_, x, _, z, ...) return entities.find(x, z, ...) end
  _G.TheSim = singleton({
    GetTick = current_tick, GetStaticTick = current_tick, GetTickTime = const(entities.DT),
    GetRealTime = zero, GetTimeScale = const(1), GetFileModificationTime = zero, GetNumLaunches = const(2),
    GetScreenSize = const(1280, 720), GetLightAtPoint = const(1), GetPosition = const(0, 0),
    GetModDirectoryNames = empty, GetUsersName = const("user"), CreateEntity = entities.create,
    GetPersistentString = function(_, _, callback) if callback then callback(false, "") end end,
    LuaPrint = function(_, text) engine.on_print(text) end,
    SpawnPrefab = function(_, name) return _G.SpawnPrefabFromSim(name) end,
    FindEntities = find,
    CountEntities = function(...) return #find(...) end,
    RegisterFindTags = function(_, must, cant, one_of) return { must, cant, one_of } end,
    FindEntities_Registered = function(_, x, _, z, radius, tags)
      return entities.find(x, z, radius, tags[1], tags[2], tags[3])
    end,
  })
  _G.TheNet = singleton({
    GetIsServer = yes, GetIsMasterSimulation = yes, IsDedicated = yes, GetServerIsDedicated = yes,
    GetServerGameMode = const("survival"), GetDefaultGameMode = const("survival"), GetClientTable = empty,
    GetServerModNames = empty, GetUserID = const("KU_x"), GetDefaultMaxPlayers = const(6),
    GetServerMaxPlayers = const(6), GetLanguageCode = const("english"), GetCurrentSnapshot = zero,
  })
  local tile_groups = 0
  _G.TileGroupManager = singleton({ AddTileGroup = function() tile_groups = tile_groups + 1 return tile_groups end })
  _G.TheInventory = singleton({ GetClientGiftCount = zero })
  _G.TheInputProxy = singleton({ GetInputDeviceCount = zero, GetLocalizedControl = const("") })
  _G.TheShard = singleton({ GetShardId = const("1") })
  for name in words([[TheSystemService TheGameService TheItems TheLeaderboards PhysicsWaker TileManager
    MapLayerManager ManifestManager TheRawImgui TheHaptics EventLeaderboard]]) do
    _G[name] = singleton()
  end
  for name in words("Map AnimState Transform Physics SoundEmitter Light Entity MiniMapEntity") do
    _G[name] = {}
  end
end

local dirty_variables = {}
local NetVariable = { push = nothing }
NetVariable.__index = NetVariable

function NetVariable:value()
  return self.current
end

function NetVariable:set_local(value)
  self.current = value
end

function NetVariable:set(value)
  if self.current ~= value then
    self.current = value
    if self.event and _G.Ents[self.guid] then
      dirty_variables[#dirty_variables + 1] = self
    end
  end
end

local function install_net_variables()
  local function define(kinds, initial)
    for kind in words(kinds) do
      _G["net_" .. kind] = function(guid, _, event)
        return setmetatable({ current = initial, guid = guid, event = event }, NetVariable)
      end
    end
  end
  define("entity", nil)
  define("bool", false)
  define("string", "")
  define("bytearray smallbytearray ushortarray", {})
  define("tinybyte smallbyte byte shortint ushortint int uint float hash", 0)
end

-- Ends a tick: sends the events of changed net variables, and of those that the events change.
function engine.flush_net_variables()
  for _, variable in ipairs(dirty_variables) do
    local inst = _G.Ents[variable.guid]
    if inst then
      inst:PushEvent(variable.event)
    end
  end
  dirty_variables = {}
end

-- `mods` is the folder that stands for the game's ../mods, if there is one.
function engine.install(scripts, mods)
  for name, value in pairs(CONSTANTS) do
    _G[name] = value
  end
  _G.bit = rawget(_G, "bit") or BIT
  _G.os.time = const(1700000000)
  install_loader(scripts, mods)
  install_helpers()
  install_services()
  install_net_variables()
end

return engine
