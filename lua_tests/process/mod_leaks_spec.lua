-- c_leaks, c_census and c_why, under a few lines that stand for the game.
local process = require("lua_tests.support.process")

-- The mod has only the single file, whatever engine the other specs run on.
local function lua(code)
  return process.lua(code, { FASTCLASS_ENGINE = "" })
end

local function play(code)
  return lua('dofile("lua_tests/support/game.lua") start() forget() ' .. code)
end

local function contains(text, wanted)
  assert(text:find(wanted, 1, true), ("no %s in:\n%s"):format(wanted, text))
end

local function lacks(text, unwanted)
  assert(not text:find(unwanted, 1, true), ("%s in:\n%s"):format(unwanted, text))
end

-- The mod "Guilty" has that source, whose result is called 100 times. "Innocent" holds a live entity.
local function planted(source, command)
  return play(([[
    other_mod("Innocent", "local world = TheWorld return function() return world.components, world.bystander end")
    local leak = other_mod("Guilty", %q)
    c_census() forget()
    for i = 1, 100 do leak(i) end
    %s() frames(70) hear()]]):format(source, command))
end

describe("c_leaks", function()
  it("gives a row for each cause, those that name a mod first, and then a summary", function()
    local output = play([[
      other_mod("Ears", [=[
        for _, prefab in ipairs({ "spider", "spider", "pig" }) do
          local inst = Removed(prefab)
          TheWorld:ListenForEvent("dusk", function() return inst end)
        end
        Removed("let go")]=])
      local Combat = run("return Class(function(self, attacker) self.lastattacker = attacker end)", "scripts/combat.lua")
      for i = 1, 30 do EntityScript("tree").components.combat = Combat(Removed("hound" .. i % 4)) end
      c_leaks() hear()]])
    assert.equal(
      [[
fastclass: 33 removed entities are still held
     3 spider, pig: mod "Ears", ../mods/Ears/modmain.lua:3 (certain; N KB)
         TheWorld.event_listeners.dusk[<table>][*] -> upvalue inst
    30 hound1, hound2 and 2 other prefabs: the game, scripts/combat.lua:1 (N KB)
         Ents[*].components.combat.lastattacker
fastclass: in summary, by owner:
  mod "Ears": 3 spider, pig (certain; N KB)
  the game: 30 hound1, hound2 and 2 other prefabs (N KB)
]],
      (output:gsub("%d+ KB", "N KB"))
    )
  end)

  for name, source in pairs({
    ["a local table"] = "local all = {} return function() all[Removed('log')] = true end",
    ["a global"] = "AllLogs = {} return function() table.insert(AllLogs, Removed('log')) end",
    ["a field of the world"] = "TheWorld.seen_logs = {} return function(i) TheWorld.seen_logs[i] = Removed('log') end",
    ["a task's argument"] = "local function Grow() end return function() TheWorld:DoPeriodicTask(Grow, Removed('log')) end",
    ["a record beside its function"] = "local function Go() end return function(i) Hooks[i] = { run = Go, target = Removed('log') } end",
    ["a component"] = "local all = {} return function(i) all[i] = Periodic() all[i].inst = Removed('log') end",
    ["the game's objects"] = "local all = {} return function(i) all[i] = Periodic(nil, nil, Removed('log')) end",
    ["a thread"] = [[return function(i)
      Hooks[i] = coroutine.create(function(log) coroutine.yield() return log end) coroutine.resume(Hooks[i], Removed("log"))
    end]],
  }) do
    it("names the mod that keeps entities in " .. name, function()
      local output = planted(source, "c_leaks")
      contains(output, '   100 log: mod "Guilty"')
      lacks(output, "Innocent")
    end)
  end

  it("says how sure it is", function()
    local in_own_table = "local all = {} return function() all[Removed('log')] = true end"
    contains(planted(in_own_table, "c_leaks"), "(certain; ")
    local under_own_name =
      "TheWorld.seen_logs = {} return function(i) TheWorld.seen_logs[i] = Removed('log') end"
    contains(planted(under_own_name, "c_leaks"), "(likely; ")
    local with_own_word = "return function(i) TheWorld.components[i] = { kind = 'moonbeam' } end"
    assert.matches('mod "Guilty"[^\n]*%(possible; ', planted(with_own_word, "c_census"))
  end)

  it("names together the mods that ship one file, the one that mentions the prefab first", function()
    local output = play([[
      local source = "local all = {} return { add = function(inst) all[inst] = true end }"
      package.loaded.registry = other_mod("First", source, "scripts/registry.lua")
      other_mod("Bystander", "return function() end")
      other_mod("Second", "local registry = require('registry') return function() registry.add(Removed('spear')) end")()
      run("", "../mods/Second/scripts/registry.lua")
      c_leaks() hear()]])
    contains(
      output,
      'spear: one of mod "Second", mod "First", which share ../mods/First/scripts/registry.lua:1'
    )
    contains(output, '\n  one of mod "Second", mod "First": 1 spear')
  end)

  it("accuses no mod that only lies further up, or that mentions a name which the game uses too", function()
    local output = play([[
      local Follow = run("local F = Class(function(self, leader) self.target = leader end) return F", "scripts/follow.lua")
      local Brain = other_mod("Fly", "return Class(function(self, node) self.root = node node.target = node.target end)")
      EntityScript("fly").brain = Brain(Follow(Removed("wilson")))
      c_leaks() hear()]])
    contains(output, "1 wilson: the game, scripts/follow.lua:1")
    lacks(output, 'mod "')
  end)

  it("gives a name to search for where several mods mention it", function()
    local output = play([[
      for _, name in ipairs({ "A", "B" }) do other_mod(name, "return function() TheWorld.pets = { Removed('cat') } end")() end
      c_leaks() hear()]])
    contains(output, 'owner unknown, search the mods for "pets"')
  end)

  it("names no mod for holding GLOBAL, nor one that wraps every task", function()
    local output = play([=[
      other_mod("Rocks", "local G = _G return function() return G.TheWorld end")
      other_mod("Skins", "local owners = {} function Remember(inst) owners[inst] = true end", "scripts/skins.lua")
      other_mod("Timer", [[local old = EntityScript.DoPeriodicTask
        function EntityScript:DoPeriodicTask(fn, target)
          old(self, function(inst) fn(inst, target) end)
        end]])
      Remember(Removed("log"))
      TheWorld:DoPeriodicTask(other_mod("Hunt", "return function() end"), Removed("pig"))
      c_leaks() hear()]=])
    contains(output, '1 log: mod "Skins"')
    contains(output, '1 pig: mod "Hunt"')
    lacks(output, "Rocks")
    lacks(output, "Timer")
  end)

  it("does without string.dump", function()
    local program = [[string.dump = error dofile("lua_tests/support/game.lua") start()
      other_mod("Ears", "local all = { Removed('log') } return function() return all end") c_leaks() hear()]]
    contains(lua(program), '1 log: mod "Ears"')
  end)

  it("ends with a summary that fits the console", function()
    local output = play([[
      for i = 1, 30 do other_mod("Mod" .. i, "local inst = Removed('log') return function() return inst end") end
      c_leaks(2) hear()]])
    contains(output, "\nand 28 more\n")
    assert.equal(20, select(2, output:match("fastclass: in summary.*"):gsub("\n", "")))
  end)
end)

describe("c_census", function()
  for expected, source in pairs({
    ["100 more entries"] = "local log = {} return function(i) log[i] = 'x' end",
    ["99 more tasks"] = "local function Check() end return function() TheWorld:DoPeriodicTask(Check) end",
    ["99 more listeners"] = "return function(i) TheWorld:ListenForEvent('tick', function() return i end) end",
    ["more links in one chain"] = "return function() local old = Hooks.light Hooks.light = function() return old() end end",
    ["1 longer string"] = "local text = '' return function() text = text .. ('x'):rep(1000) end",
    ["100 more live marker"] = "env.Prefabs.marker = { fn = function() return EntityScript('marker') end } return env.Prefabs.marker.fn",
    ["100 more live entity without a prefab"] = "local function Wait() end return function() EntityScript():DoPeriodicTask(Wait) end",
    [" more entries"] = "TheWorld.damage_log = {} return function(i) TheWorld.damage_log[-i] = { taken = 0 } end",
  }) do
    it("names the mod that brings " .. expected, function()
      local output = planted(source, "c_census"):match("things have grown.*") or "nothing"
      contains(output, expected .. ': mod "Guilty"')
      lacks(output, "Innocent")
    end)
  end

  -- The mod's source returns a task. So does that of an innocent mod, which does the same but tidies up.
  for expected, sources in pairs({
    ["more live torch"] = { "SpawnPrefab('torch')", "Ents[SpawnPrefab('torch').GUID] = nil" },
    ["more tasks"] = { "Pig:DoPeriodicTask(Pig.IsValid)", "Pig:IsValid()" },
    ["more listeners"] = { "Pig:ListenForEvent('dusk', Pig.IsValid)", "Pig:IsValid()" },
    ["more entries"] = { "Pig.speed:Set({}, 2)", "Pig.speed:Set('boots', 2) Pig.speed:Set('boots', nil)" },
    [" more entries"] = { "Pig.speed:Remember(2)", "Pig:IsValid()" },
  }) do
    it("watches who adds to the game's own things: " .. sources[1], function()
      local output = play(
        ([=[
        run([[function SpawnPrefab(name) local inst = EntityScript(name) return inst end
          local Modifiers = Class(function(self) self.modifiers, self.history = {}, {} end)
          function Modifiers:Set(key, value) self.modifiers[key] = value end
          function Modifiers:Remember(value) table.insert(self.history, value) end
          Pig = EntityScript("pig") Pig.speed = Modifiers()]], "scripts/things.lua")
        local guilty = other_mod("Guilty", "return function() %s end")
        local innocent = other_mod("Innocent", "return function() %s end")
        local function play(count) for _ = 1, count do guilty() innocent() ticks(1) end end
        c_census() play(100) forget() c_census() play(400)
        assert(not getmetatable(Ents) and not getmetatable(Pig.speed.modifiers)) hear()]=]):format(
          sources[1],
          sources[2]
        )
      )
      contains(output, expected .. ': mod "Guilty", ../mods/Guilty/modmain.lua:1 (likely')
      assert.equal(1, select(2, output:gsub("in summary", "")))
      lacks(output, "Innocent")
    end)
  end

  it("names no mod that replaces what it spawns, while the game's pile lies still", function()
    local output = play([[
      local last
      Spawn = other_mod("Sparks", "return function() local inst = EntityScript('torch') return inst end")
      c_census() for _ = 1, 100 do EntityScript("torch") end c_census()
      for _ = 1, 400 do Ents[last or 0] = nil last = Spawn().GUID ticks(1) end hear()]])
    contains(output, "100 more live torch: the game")
  end)

  it("names slow growth once it has added up, for as long as it goes on", function()
    local output = play([[
      local note = other_mod("Diary", "local days = {} return function() days[#days + 1] = true end")
      for day = 1, 4 do c_census() for _ = 1, day < 3 and 7 or 0 do note() end end hear()]])
    assert.matches(
      'has grown much.*14 more entries since the first census: mod "Diary".*has grown much',
      output
    )
  end)

  it("is not spoilt by the automatic report, and leaves its tables of classes to the log", function()
    local output = lua([[
      dofile("lua_tests/support/game.lua") start({ report_days = 1 })
      local logged = ""
      TheSim = { LuaPrint = function(_, line) logged = logged .. line end }
      local note = other_mod("Diary", "local days = {} return function() days[#days + 1] = true end")
      c_census() for _ = 1, 50 do note() end NewDay() forget() c_census()
      assert(logged:find("EntityScript")) hear()]])
    contains(output, '50 more entries: mod "Diary"')
    lacks(output, "EntityScript")
  end)

  it("does not take a mod's list of live entities for a leak", function()
    local output =
      planted("local live = {} return function() live[EntityScript('tree')] = true end", "c_census")
    contains(output, "100 more live tree: the game")
    lacks(output, 'mod "')
  end)

  it("names the file of a local list of the game's, and the mod that reaches into it by name", function()
    local output = play([[
      Prefabs.spider = { fn = run("local DIET, TAGS = {}, {} return function() return DIET, TAGS end", "scripts/spider.lua") }
      other_mod("Hacker", "return function() return 'TAGS' end")
      other_mod("Namesake", "local DIET = {} return function() return DIET end")
      c_census() forget()
      for i = 1, 50 do local diet, tags = Prefabs.spider.fn() diet[i], tags[i] = i, i end
      c_census() frames(70) hear()]])
    assert.matches(
      'mod "Hacker"[^\n]*\n[^\n]*upvalue TAGS\n[^\n]*the game, scripts/spider.lua:1[^\n]*\n[^\n]*upvalue DIET',
      output
    )
  end)
end)

describe("c_why", function()
  it("says what holds the selected entity, or one in the console's own variable", function()
    local output = play([[
      c_why()
      TheWorld.selected, Mine, Other = Removed(), Removed(), Removed()
      Hooks[1] = Other
      c_why() c_why(Mine) c_why(Other) hear()]])
    assert.matches("c_select.*by TheWorld.selected\n.*by only the global Mine\n.*by Hooks%[1%]\n", output)
  end)

  it("looks past the game's lists of a live entity", function()
    local output = play([[
      local pig, tree = EntityScript("pig"), EntityScript("tree")
      other_mod("Fans", "local fans = {} return function(inst) fans[inst] = true end")(pig)
      c_why(pig) c_why(tree) hear()]])
    assert.matches(
      'upvalue fans %-> key\n +owner: mod "Fans".*by only the game\'s lists of live entities\n$',
      output
    )
  end)

  it("takes the name of a prefab, in any letter case", function()
    local output = play(
      [[Hooks.first, Hooks.second = Removed("torch"), Removed("log") Prefabs.axe = {} c_why("Torch") c_why("axe") c_why("ax") hear()]]
    )
    assert.matches(
      '^fastclass: 1 removed.*Hooks.first\n.*no removed entities of the prefab axe.*no such prefab as "ax"',
      output
    )
  end)

  it("takes the GUID of a live or a removed entity", function()
    local output = play([[
      Hooks.live, Hooks.gone = EntityScript("pig"), Removed("log")
      c_why(Hooks.live.GUID) c_why(Hooks.gone.GUID) c_why(7) hear()]])
    assert.matches(
      "held by Hooks.live\n.*entity %d+ is still held.*Hooks.gone\n.*no entity has the GUID 7\n$",
      output
    )
  end)

  it("cuts no character in two", function()
    contains(play([[c_why("x" .. ("猪"):rep(60)) hear()]]), '"x' .. ("猪"):rep(38) .. '..."')
  end)
end)

describe("in a large world, a command", function()
  local LARGE =
    "Ballast = {} for i = 1, 100000 do Ballast[i] = {} end Hooks.kept, Hooks.freed = Removed('log'), Removed('axe') CLOCK_STEP = 0.01 "

  it(
    "says that it has begun, refuses a second, works on static ticks, and reports what still holds",
    function()
      local output = play(LARGE .. [[
      c_leaks() c_census() hear()
      Hooks.freed = nil
      local ticks = 0
      repeat StaticUpdate() ticks = ticks + 1 until not next(staticScheduler.attime[1])
      assert(ticks > 5) hear()]])
      assert.matches(
        "^fastclass: c_leaks%(%) has begun[^\n]*\nfastclass: c_census%(%) has not begun, as c_leaks%(%) is still running",
        output
      )
      contains(output, "\nfastclass: 1 removed entities are still held\n     1 log")
    end
  )

  it("goes on in frames while there are no ticks, and leaves nothing behind", function()
    local output = play(LARGE .. [[
      NewWallUpdatingEnts, WallUpdatingEnts = {}, {}
      c_leaks() forget()
      while next(NewWallUpdatingEnts) do next(select(2, next(NewWallUpdatingEnts)).wallupdatecomponents):OnWallUpdate() end
      assert(not next(staticScheduler.attime[1])) hear()]])
    contains(output, "2 removed entities")
  end)

  it("ends at c_stop(), and gives way once it has got no frames for a while", function()
    local output = lua([[
      function os.time() return Now or 0 end
      dofile("lua_tests/support/game.lua") start() forget() ]] .. LARGE .. [[
      c_leaks() c_stop() assert(not next(staticScheduler.attime[1]))
      c_leaks() Now = 10 c_census() hear()]])
    assert.matches("as it was stopped.*as it got no ticks\nfastclass: c_census%(%) has begun", output)
  end)

  it("is taken up again if the game has dropped its task", function()
    local output = play(LARGE .. [[
      c_leaks() staticScheduler.attime[1] = {} c_leaks()
      repeat StaticUpdate() until not next(staticScheduler.attime[1])
      hear()]])
    contains(output, "2 removed entities")
  end)
end)
