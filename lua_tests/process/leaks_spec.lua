-- In a process of its own, since a test framework holds on to a great deal.
local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

-- The classes are class.lua's own, and nothing is started or installed.
local PRELUDE = [[
  dofile("lua_tests/model/class.lua")
  require "fastclass"
  local tracking = require "fastclass.tracking"
  local function run(name, source) return assert((loadstring or load)(source, "@" .. name))() end
  run("game.lua", "Entity = Class(function(self, name) self.prefab = name end)\n"
    .. "Box = Class(function() end, nil, { prop = function() end })\n"
    .. "function Dead(name) local made = Entity(name) made.is_dead = true return made end")
  local function is_dead(instance) return instance.is_dead and (instance.prefab or true) end
  local function show(rows)
    for _, row in ipairs(rows) do print(table.concat({ row.count, row.name or "-", row.source, row.chain }, " ")) end
  end
]]

local function leaks_of(source, more)
  return lua(PRELUDE .. ("run('mod.lua', %q) %s"):format(source, more or "show(tracking.leaks(is_dead))"))
end

describe("leaks", function()
  it("groups by label and chain, largest first, and names the nearest code", function()
    local output = leaks_of(
      [[
      World = Box() World.listeners, World.cache = {}, {}
      for place = 1, 3 do local inst = Dead("spider") World.listeners[place] = function() return inst end end
      World.cache[Dead("log")], World.cache[Dead("log")], World.boss, World.alive = 1, 2, Dead(), Entity("log")]]
    )
    local expected = "3 spider mod.lua:2 World.listeners[*] -> upvalue inst\n"
      .. "2 log game.lua:2 World.cache -> key\n1 Entity game.lua:2 World.boss\n"
    assert.equal(expected, output)
  end)

  it("folds names that are data, and no others", function()
    local output = leaks_of([[
      Users = { ann = Dead("a"), bob = Dead("a"), eve = Dead("a") } Ids = { id1 = Dead("b"), id2 = Dead("b") }
      Pair = { left = Dead("c"), right = Dead("c") }]])
    assert.equal(
      "3 a unknown Users[*]\n2 b unknown Ids[*]\n1 c unknown Pair.left\n1 c unknown Pair.right\n",
      output
    )
  end)

  it("counts what only the dead hold with its cause", function()
    local output = leaks_of([[
      local shared = Dead("shared")
      Chest = Dead("chest") Chest.items = { Dead("item"), shared } Chest.items[1].gem = Dead("gem")
      Far = { { { { shared } } } }]])
    assert.equal("3 chest unknown Chest\n1 shared unknown Far[1][1][1][1]\n", output)
  end)

  it("asks about each instance once, of every dialect, and goes on after an error", function()
    local output = leaks_of(
      [[
      local extern = require("lua_tests.support.originals").cocos("extern.lua")
      Kept = { extern.class("Legacy").new(), extern.class("Bare", function() return {} end).new(), Box(),
        require("fastclass.cocos").class("Modern").new(), require("fastclass.template").spawn({}) }
      Again = Kept]],
      [[
      local asked = 0
      local is_kept = {}
      for _, instance in ipairs(Kept) do is_kept[instance] = true end
      local rows = tracking.leaks(function(instance)
        asked = asked + (is_kept[instance] and 1 or 0)
        return is_kept[instance] and (getmetatable(instance) ~= Box or error("no", 0))
      end)
      print(asked, #rows, rows[1].name, rows[2].name, rows[3].name, tracking.report(rows):match("[^\n]*$"))]]
    )
    assert.equal(
      "5\t4\tBare\tLegacy\tModern\t1 were taken for alive, as the test raised an error: no\n",
      output
    )
  end)

  it("knows the objects of other libraries, by the name that their class has", function()
    local output = leaks_of([[
      local Enemy = { name = "Enemy" } Enemy.__index = Enemy
      local Boss = setmetatable({ name = "Boss", is_dead = true }, Enemy) Boss.__index = Boss
      local methods = {} methods.__index = methods
      local Middle = { name = "Middle", __instanceDict = methods }
      local world = require("fastclass.ecs").World()
      Kept = { setmetatable({ is_dead = true }, Enemy), setmetatable({}, Boss), world:CreateEntity(),
        setmetatable({ class = Middle, is_dead = true }, methods), setmetatable({ is_dead = true }, { __mode = "k" }) }
      Kept[3].is_dead = true]])
    assert.equal("Boss Enemy Entity Middle ", output:gsub("1 (%a+) [^\n]*\n", "%1 "))
  end)

  it("says that the test raised, with a row or without", function()
    local output = leaks_of(
      "Strict = setmetatable({}, { __index = function() error('no', 0) end })",
      [[
      print(tracking.report(tracking.leaks(is_dead)):match("[^\n]*$"))
      Held = Dead("a")
      print(tracking.report(tracking.leaks(is_dead)):match("Held\n(.*)"))]]
    )
    assert.equal(("1 were taken for alive, as the test raised an error: no\n"):rep(2), output)
  end)

  it("finds what only a local holds, also from a coroutine where Lua can show it", function()
    local output = leaks_of(
      "",
      [[
      local cache = { Dead("a"), Dead("a") }
      show(tracking.leaks(is_dead))
      print(tracking.why(cache[1]))
      print(tracking.report(coroutine.wrap(tracking.leaks)(is_dead)):match("[^\n]*$"))]]
    )
    assert.matches("^2 a unknown local cache%[%*%]\nlocal cache%[1%]\n", output)
    local is_hidden = _VERSION == "Lua 5.1" and os.getenv("SUBJECT") == "file"
    assert.matches(is_hidden and "search from there\n$" or "local cache%[%*%]\n$", output)
  end)

  h.it_if(h.is_luajit, "only LuaJIT has traces", it, pending)("finds what only a trace holds", function()
    local output = leaks_of([[
      local level = Dead("level")
      level.ticks = 0
      local function tick() level.ticks = level.ticks + 1 end
      function Play(step) for _ = 1, 1000 do step() end end
      Play(tick)]])
    assert.matches("^1 level mod.lua:3 a LuaJIT trace %-> upvalue level\n$", output)
  end)

  -- Once the sweep has begun, to touch what such a trace holds is to use memory that is about to be freed.
  for phase, advance in pairs({
    ["before a collection"] = "",
    ["during the sweep"] = "while weak[1] do collectgarbage('step', 0) end",
  }) do
    for kind, options in pairs({ ["at once"] = "{}", ["with pauses"] = "{ pause = function() end }" }) do
      local title = ("does not read a trace that is garbage, searching %s %s"):format(kind, phase)
      h.it_if(h.is_luajit, "only LuaJIT has traces", it, pending)(title, function()
        local output = lua(PRELUDE .. ([[
          collectgarbage() collectgarbage("stop") collectgarbage("setstepmul", 1)
          local weak = setmetatable({}, { __mode = "v" })
          weak[1] = coroutine.wrap(run)("level.lua", [=[
            local level = Dead("level")
            level.ticks = 0
            local function tick() level.ticks = level.ticks + 1 end
            for _ = 1, 1000 do tick() end
            return level]=])
          -- The sweep starts with the newest objects, so these put off its reaching the trace.
          jit.off() Ballast = {} for i = 1, 50000 do Ballast[i] = {} end
          %s
          print(#tracking.leaks(is_dead, %s))
          collectgarbage() collectgarbage()
          print(weak[1])]]):format(advance, options))
        assert.equal("0\nnil\n", output)
      end)
    end
  end

  it("gives bytes, and steps that keep nothing alive", function()
    local output = leaks_of(
      "Held = { pack = Dead('a') } Held.pack.map = ('x'):rep(1e6)",
      [[
      local row = tracking.leaks(is_dead)[1]
      local last = row.steps[3]
      print(row.bytes > 1e6 and row.bytes < 1.01e6, #row.steps, last.relation, last.key, last.object == Held.pack)
      Held = nil collectgarbage() collectgarbage()
      print(last.object)]]
    )
    assert.equal("true\t3\tfield\tpack\ttrue\nnil\n", output)
  end)

  it(
    "with pauses, reports only chains that still hold, and follows an object to a neighbouring list",
    function()
      local output = leaks_of(
        "Due = { { [Dead('moved')] = true }, {} } Freed = Dead('freed') Big = {} for i = 1, 9000 do Big[i] = {} end",
        [[
      local pauses = 0
      show(tracking.leaks(is_dead, {
        pause = function() pauses = pauses + 1 end,
        review = function(rows) print(#rows) Freed, Due[2][next(Due[1])], Due[1] = nil, true, nil end,
      }))
      print(pauses > 3)]]
      )
      assert.equal("2\n1 moved unknown Due[2] -> key\ntrue\n", output)
    end
  )

  h.it_if(not h.is_puc51, "Lua 5.1 cannot say", it, pending)("leaves a stopped collector stopped", function()
    local output = leaks_of(
      "",
      [[
      collectgarbage("stop")
      tracking.leaks(is_dead) tracking.grown(tracking.scan(), tracking.scan()) tracking.why(Box) tracking.census()
      print(collectgarbage("isrunning"))]]
    )
    assert.equal("false\n", output)
  end)

  it("prefers the sources that it is told to, and ignores the holders that it is told to", function()
    local output = leaks_of(
      "local box = Box() box.item = Dead('a') function Get() return box end Console = Dead('b')",
      [[
      show(tracking.leaks(is_dead, { ignore = { "Console" }, prefer = function(source) return source:find("mod") end }))]]
    )
    assert.equal("1 a mod.lua:1 Get -> upvalue box.item\n", output)
  end)

  it("keeps its rows short and few for a long list", function()
    local output = leaks_of(
      "for _ = 1, 20000 do List = { rest = List, item = Dead('a') } end",
      [[
      local rows = tracking.leaks(is_dead)
      print(#rows < 30, rows[1].count > 19900, #rows[1].chain < 200)]]
    )
    assert.equal("true\ttrue\ttrue\n", output)
  end)

  it("knows the holders of more objects than its first table of them takes", function()
    local output = leaks_of(
      "Many = {} for i = 1, 70000 do Many[i] = {} end Many[70000].late = Dead('a') Many[70000].again = Many[1]",
      "show(tracking.leaks(is_dead)) print(tracking.why(Many[70000].late), tracking.why(Many[1]))"
    )
    assert.equal("1 a unknown Many[70000].late\nMany[70000].late\tMany[1]\n", output)
  end)

  it("keeps nothing alive, and leaves the collector running", function()
    local output = leaks_of(
      "Held = Dead('a') Watch = setmetatable({ Held }, { __mode = 'v' })",
      [[
      Rows, Scan = tracking.leaks(is_dead), tracking.scan()
      Held = nil
      local steps = 0
      Watch[2] = {}
      while Watch[2] and steps < 1e7 do steps, Garbage = steps + 1, {} end
      assert(steps < 1e7)
      collectgarbage()
      local class = Entity
      Entity, Dead, ClassRegistry = nil
      print(#Rows, Watch[1], tracking.why(class))]]
    )
    assert.equal("1\tnil\tnil\n", output)
  end)
end)

describe("scan", function()
  it("counts what is alive with its bytes, also in the caller's variables, and diff takes it", function()
    local output = leaks_of(
      "Kept = { Box(), Entity('a') } Box()",
      [[
      local before = tracking.scan()
      local more = { Box(), Box() }
      local growth = tracking.diff(before, tracking.scan())
      show(before) show(growth)
      print(growth[1].bytes == #more * before[1].bytes, before[1].bytes > 2 * before[2].bytes, before[2].bytes >= 64)
      print(tracking.report(growth):match("[^\n]*"))]]
    )
    local expected =
      "1 Box game.lua:2\n1 Entity game.lua:1\n2 Box game.lua:2\ntrue\ttrue\ttrue\ncount  bytes  class  source\n"
    assert.equal(expected, output)
  end)

  it("names a class after its module, and sees through a wrapped constructor", function()
    local output = leaks_of(
      [[
      package.preload["components/weather"] = (loadstring or load)("local W = Class(function() end) function W:Rain() end return W", "@w.lua")
      local Weather = require("components/weather")
      local old = Weather._ctor
      Weather._ctor = function(...) old(...) end
      Kept = Weather()]],
      "show(tracking.scan())"
    )
    assert.equal("1 weather w.lua:1\n", output)
  end)

  it(
    "gives no class the name of another on its line, and prefers the alias that the file is named after",
    function()
      local output = leaks_of(
        [[
      local compile = loadstring or load
      compile("First = Class(function() end) Second = Class(function() end) Kept = { First(), Second() }")()
      compile("Vector3 = Class(function() end) Point = Vector3 Kept[3] = Point()", "@gone/vector3.lua")()]],
        "for _, row in ipairs(tracking.scan()) do print(row.name, _G[row.name] == row.class) end"
      )
      assert.equal("First\ttrue\nSecond\ttrue\nVector3\ttrue\n", output)
    end
  )

  it("reads each file once, however many classes it has, and names a returned class after it", function()
    local output = lua([[
      local path, open, opened = os.tmpname(), io.open, 0
      local file = assert(open(path, "w"))
      for number = 1, 50 do file:write(("local Kind%d = Class(function() end) Kept[%d] = Kind%d()\n"):format(number, number, number)) end
      file:write("return Class(function() end)")
      file:close()
      file = nil
      function io.open(name, ...) opened = opened + (name == "gone/last.lua" and 1 or 0) return open(name == "gone/last.lua" and path or name, ...) end
      Kept, Class = {}, require("fastclass").Class
      Kept.last = (loadstring or load)(open(path):read("*a"), "@gone/last.lua")()()
      local rows = require("fastclass.tracking").scan()
      os.remove(path)
      print(opened, #rows, rows[1].name, rows[51].name)]])
    assert.equal("1\t51\tKind10\tlast\n", output)
  end)
end)

describe("grown", function()
  it("finds the tables that gained entries, and none of tracking's own", function()
    local output = leaks_of(
      [[
      local log, steady = {}, {}
      function Note(count) for _ = 1, count do log[#log + 1], steady[#log % 70] = Entity(), 1 end end]],
      [[
      Note(100)
      Before = tracking.scan()
      Note(30)
      show(tracking.grown(Before, tracking.scan()))
      print(select(2, pcall(tracking.grown, Before, {})))]]
    )
    assert.matches("^30 %- mod.lua:2 Note %-> upvalue log\n[^\n]*two calls of scan[^\n]*\n$", output)
  end)
end)

describe("grown finds", function()
  for name, case in pairs({
    ["many small lists"] = {
      "Props = {} for i = 1, 200 do Props[i] = { joints = {} } end",
      "for _, prop in ipairs(Props) do for i = 1, 5 do prop.joints[i] = i end end",
      "1000 entries Props[*].joints",
    },
    ["a linked list"] = {
      "for _ = 1, 100 do List = { rest = List } end",
      "for _ = 1, 300 do List = { rest = List } end",
      "300 links List.rest",
    },
    ["a tree"] = {
      "local function tree(n) return n > 0 and { left = tree(n - 1), right = tree(n - 1) } or {} end Tree = { left = tree(4) }",
      "local function sprout(at) if at.left then sprout(at.left) sprout(at.right) else at.left, at.right = {}, {} end end sprout(Tree.left)",
      "30 entries Tree.left",
    },
    ["a string"] = { "Log = { text = '' }", "Log.text = ('x'):rep(1e5)", "1 text Log.text" },
    ["a few large entries"] = {
      "Maps = {}",
      "Maps.a, Maps.b = ('x'):rep(1e5), ('y'):rep(1e5)",
      "2 entries Maps",
    },
    ["a list that is replaced by a longer copy"] = {
      "function Copy(n) local list = {} for i = 1, n do list[i] = i end return list end Box = { list = Copy(100) }",
      "Box.list = Copy(150)",
      "50 entries Box.list",
    },
    ["one entry as one"] = {
      "Steady = {} for i = 1, 63 do Steady[i] = i end",
      "Steady[64] = 1",
      "1 entries Steady",
    },
    ["nothing in a new table"] = {
      "Players = {}",
      "Players[1] = {} for i = 1, 200 do Players[1][i] = i end",
      "nothing",
    },
    ["nothing where entries only move"] = {
      "Lists = { {}, {} } for i = 1, 99 do Lists[1][i] = i end",
      "for i = 1, 99 do Lists[1][i], Lists[2][i] = nil, i end",
      "nothing",
    },
  }) do
    it(name .. ", with one walk or two", function()
      local output = leaks_of(
        case[1],
        ([[
        local before = tracking.scan()
        run("play.lua", %q)
        for _, after in ipairs({ tracking.scan(), tracking.scan({ since = before }) }) do
          local row = tracking.grown(before, after)[1]
          print(row and row.bytes > 0 and ("%%d %%s %%s"):format(row.count, row.kind, row.chain) or "nothing")
        end]]):format(case[2])
      )
      local first, second = output:match("^(.-)\n(.-)\n$")
      assert.same({ case[3], case[3] }, { first:sub(1, #case[3]), second:sub(1, #case[3]) })
    end)
  end

  it("growth in every member, from a sample of them", function()
    local output = leaks_of(
      "All = {} for i = 1, 400 do All[i] = { notes = {} } end",
      [[
      local members = { of = All, group = type }
      local before = tracking.scan({ members = members })
      for _, member in ipairs(All) do member.notes[1], member.notes[2] = 1, 2 end
      show(tracking.grown(before, tracking.scan({ members = members, since = before })))]]
    )
    assert.equal("800 - unknown All[*].notes\n", output)
  end)
end)

describe("start", function()
  it("points to scan where the game's classes are not fastclass's", function()
    assert.matches("^fastclass.tracking: .*tracking.scan%(%)", leaks_of("", "tracking.start()"))
    assert.equal("", leaks_of("", "require('fastclass').install() tracking.start()"))
  end)

  it("records without a report, if asked to", function()
    local output = leaks_of(
      "require('fastclass').install()",
      [[
      tracking.start({ report = false })
      Kept = Entity()
      for _ = 1, 200 do HandleClassInstanceTracking() end
      print(tracking.count("Entity"))]]
    )
    assert.equal("1\n", output)
  end)
end)

describe("start", function()
  it("keeps small records of instances that die young #slow", function()
    local most = lua([[
      local Token, most = require("fastclass").Class(function() end), 0
      require("fastclass.tracking").start()
      for made = 1, 1000000 do
        Token()
        most = made % 10000 == 0 and math.max(most, collectgarbage("count")) or most
      end
      print(most)]])
    assert(tonumber(most) < 15000, most .. " KB")
  end)
end)
