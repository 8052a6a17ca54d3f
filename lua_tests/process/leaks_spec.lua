-- In a process of its own, since a test framework holds on to a great deal.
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
      local rows = tracking.leaks(function(instance) asked = asked + 1 return getmetatable(instance) ~= Box or error("no", 0) end)
      print(asked, #rows, rows[1].name, rows[2].name, rows[3].name, tracking.report(rows):match("[^\n]*$"))]]
    )
    assert.equal(
      "5\t4\tBare\tLegacy\tModern\t1 were taken for alive, as the test raised an error: no\n",
      output
    )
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

  it("reads each file once, however many classes it has, and names a returned class after it", function()
    local output = lua([[
      local path, open, opened = os.tmpname(), io.open, 0
      local file = assert(open(path, "w"))
      for number = 1, 50 do file:write(("local Kind%d = Class(function() end) Kept[%d] = Kind%d()\n"):format(number, number, number)) end
      file:write("return Class(function() end)")
      file:close()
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
