-- Loads the game's content, fills a world with real prefabs, and plays it.
local engine = require("benches.game.engine")
local entities = require("benches.game.entities")
local stubs = require("benches.game.stubs")
local const, singleton, words, yes, zero = stubs.const, stubs.singleton, stubs.words, stubs.yes, stubs.zero

local world = {}

local function declare(name, value)
  _G.global(name)
  _G[name] = value
end

-- stylua: ignore
function world.create()
  declare("POPULATING", false)
  declare("CheckDemoTimeout", stubs.nothing)
  declare("TheFrontEnd", singleton({ GetSound = const(singleton()), GetGraphicsOptions = const(singleton()) }))

  local inst, grass = _G.CreateEntity(), const(_G.WORLD_TILES.GRASS)
  _G.TheWorld = inst
  inst.ismastersim, inst.ismastershard, inst.prefab, inst.worldprefab = true, true, "world", "forest"
  inst.meta, inst.topology = { session_identifier = "0" }, { nodes = {}, ids = {}, overrides = {} }
  inst.Map = singleton({
    IsPassableAtPoint = yes, IsAboveGroundAtPoint = yes, IsVisualGroundAtPoint = yes, IsLandTileAtPoint = yes,
    IsValidTileAtPoint = yes, IsPassableAtPointWithPlatformRadiusBias = yes, GetTileAtPoint = grass,
    GetTile = grass, GetSize = const(400, 400), GetTileCoordsAtPoint = const(0, 0),
    GetTileCenterPoint = const(0, 0, 0), GetNodeIdAtPoint = zero,
  })
  inst.Pathfinder, inst.GroundCreep = singleton({ IsClear = yes }), singleton()
  inst.minimap = { MiniMap = singleton() }
  inst:AddComponent("worldstate")
  inst.state = inst.components.worldstate.data
  inst:AddComponent("uniqueprefabids")
  inst.net = _G.CreateEntity()
  require("equipslotutil").Initialize()
  require("worldtiledefs").Initialize()
  _G.ShardGameIndex = singleton({ GetSlot = const(1), GetGameMode = const("survival") })
  local shard_players = singleton({ GetNumGhosts = zero, GetNumAlive = const(6), GetNumPlayers = const(6) })
  inst.shard = { components = { shard_players = shard_players } }
end

local function modules_in(scripts, folder)
  local listing = io.popen(("cd '%s' && find %s -name '*.lua'"):format(scripts:gsub("'", "'\\''"), folder))
  local names = {}
  for path in listing:lines() do
    names[#names + 1] = path:sub(1, -5)
  end
  listing:close()
  table.sort(names)
  return names
end

local function load_each(label, names, load_one)
  local loaded = 0
  for _, name in ipairs(names) do
    loaded = loaded + (pcall(load_one, name) and 1 or 0)
  end
  io.write(("loaded %-12s %d/%d\n"):format(label, loaded, #names))
end

-- The prefabs, and with `everything` also the classes that this world does not use.
function world.load_content(scripts, everything)
  require("behaviours/follow") -- behaviours/approach assumes it
  for folder in
    words(everything and "components widgets screens behaviours brains stategraphs util cameras" or "")
  do
    load_each(folder, modules_in(scripts, folder), require)
  end
  load_each("prefabs", _G.PREFABFILES, function(name)
    _G.LoadPrefabFile("prefabs/" .. name)
  end)
end

local PER_HUNDRED = [[evergreen 14 grass 8 sapling 8 berrybush 4 rock1 4 flower 4 log 6 cutgrass 6 twigs 5
  rocks 4 berries 4 meat 2 carrot 2 axe 2 spear 2 armorwood 1 torch 1 treasurechest 2 campfire 1 spider 6
  pigman 4 rabbit 4 beefalo 3 hound 2 frog 1]]

local players, woken = {}, 0

local function wake_new_entities()
  while woken < #entities.all do
    woken = woken + 1
    if not entities.all[woken].dead then
      _G.OnEntityWake(entities.all[woken].guid)
    end
  end
end

function world.populate(count)
  math.randomseed(12345)
  woken = #entities.all
  local side = math.sqrt(count) * 5
  local function spawn(prefab)
    local inst = assert(_G.SpawnPrefab(prefab), prefab)
    inst.Transform:SetPosition((math.random() - 0.5) * side, 0, (math.random() - 0.5) * side)
    return inst
  end

  for number = 1, 6 do
    local player = spawn("wilson")
    players[number], player.userid, player.name = player, "KU_" .. number, "player" .. number
    for prefab in words("spear armorwood berries berries log log meat torch") do
      local item = _G.SpawnPrefab(prefab)
      player.components.inventory:GiveItem(item)
      if prefab == "spear" or prefab == "armorwood" then
        player.components.inventory:Equip(item)
      end
    end
  end

  local mix = {}
  for prefab, share in PER_HUNDRED:gmatch("(%S+) (%d+)") do
    for _ = 1, tonumber(share) do
      mix[#mix + 1] = prefab
    end
  end
  for number = 1, count do
    spawn(mix[(number - 1) % #mix + 1])
  end
  wake_new_entities()
end

local ITEM_TAGS, FOE_TAGS, IGNORED_TAGS =
  { "_inventoryitem" }, { "_combat", "_health" }, { "INLIMBO", "player" }

-- Twice a second, each player picks something up or attacks.
local function let_a_player_act()
  local player, fights = players[entities.tick % 15], entities.tick % 2 == 0
  if player and not player.components.health:IsDead() then
    local x, _, z = player.Transform:GetWorldPosition()
    local target = entities.find(x, z, 15, fights and FOE_TAGS or ITEM_TAGS, IGNORED_TAGS)[1]
    if target then
      local action = fights and _G.ACTIONS.ATTACK or _G.ACTIONS.PICKUP
      player.components.locomotor:PushAction(_G.BufferedAction(player, target, action), true)
    end
  end
end

function world.play(ticks)
  for _ = 1, ticks do
    entities.advance()
    let_a_player_act()
    engine.call("Update", entities.DT)
    wake_new_entities()
    engine.flush_net_variables()
  end
end

return world
