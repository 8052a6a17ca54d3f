-- What a search sees besides instances, and how its results read.
local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

local PRELUDE = [[
  local fastclass, tracking = require "fastclass", require "fastclass.tracking"
  local Dead = fastclass.Class(function(self) self.is_dead = true end)
  local function is_dead(instance) return instance.is_dead and "dead" end
  local function show(rows) for _, row in ipairs(rows) do print(row.count .. " " .. (row.chain or row.name)) end end
  local function new_file() local file = io.tmpfile() file:close() return file end
]]

describe("userdata", function()
  it("is counted by type, with what size_of adds", function()
    local output = lua(
      PRELUDE
        .. [[
      local options = { size_of = function(file) return io.type(file) == "closed file" and 1000000 or error("no") end }
      Files = {}
      local before = tracking.scan(options)
      for i = 1, 3 do Files[i] = new_file() end
      local after = tracking.scan(options)
      local row, grown = tracking.diff(before, after)[1], tracking.grown(before, after)[1]
      print(row.count, row.name, row.source, math.floor(row.bytes / 1000), grown.chain, math.floor(grown.bytes / 1000))]]
    )
    assert.equal("3\tFILE*\tuserdata\t3000\tFiles\t3000\n", output)
  end)

  it("is growth where a large one takes the place of a small one, or is a new field", function()
    local output = lua(PRELUDE .. [[
      local sizes = {}
      local options = { size_of = function(file) return sizes[file] end }
      setmetatable(sizes, { __mode = "k" })
      Screen, Player = { canvas = new_file() }, Dead()
      local before = tracking.scan(options)
      Screen.canvas, Player.portrait = new_file(), new_file()
      sizes[Screen.canvas], sizes[Player.portrait] = 2000000, 1000000
      for _, row in ipairs(tracking.grown(before, tracking.scan(options))) do
        print(row.kind, row.chain, math.floor(row.bytes / 1000))
      end]])
    assert.matches("data\tScreen.canvas\t2000\n", output)
    assert.matches("data\tPlayer.portrait\t1000\n", output)
  end)

  h.it_if(h.is_luajit, "it needs the FFI", it, pending)(
    "of the FFI has its type's name and its real size",
    function()
      local output = lua(
        PRELUDE
          .. [[
      local ffi = require "ffi"
      ffi.cdef "struct Pixel { int r, g; };"
      local before = tracking.scan()
      Kept = { ffi.new("struct Pixel"), ffi.new("struct Pixel"), ffi.new("char[?]", 100000), ffi.typeof("struct Pixel") }
      for _, row in ipairs(tracking.diff(before, tracking.scan())) do print(row.count, row.name, row.bytes) end]]
      )
      assert.equal("2\tstruct Pixel\t48\n1\tchar [?]\t100016\n", output)
    end
  )
end)

describe("the option plain", function()
  it("asks about tables without a metatable, but not about classes", function()
    local output = lua(PRELUDE .. [[
      Kept, Kind = { { is_dead = true }, { is_dead = true } }, { is_dead = true }
      Kind.__index = Kind
      show(tracking.leaks(is_dead))
      show(tracking.leaks(is_dead, { plain = true }))]])
    assert.equal("2 Kept[*]\n", output)
  end)
end)

describe("report", function()
  it("says of an empty list what was searched, and what was left out", function()
    local output = lua(PRELUDE .. [[
      Alive = setmetatable({}, { __index = {} })
      local before, after = tracking.scan(), tracking.scan()
      for _, rows in ipairs({ tracking.leaks(is_dead), tracking.diff(before, after), tracking.grown(before, after) }) do
        print(tracking.report(rows))
      end]])
    assert.matches("^No leaks: none of the 1 instances .-\nLeft out: .-options.plain", output)
    assert.matches("\nNothing has more instances .-\nLeft out: .-\nNo table.-\nLeft out: .-size_of", output)
  end)

  it("takes one row", function()
    local output = lua(PRELUDE .. "Held = Dead() print(tracking.report(tracking.chain_to(Held)))")
    assert.matches("^count .- chain\n +1 .- Held\n$", output)
  end)
end)

describe("a chain", function()
  it("starts at the module that holds the object", function()
    local output = lua(PRELUDE .. [[
      package.loaded["hump.timer"], package.loaded.timer = { handles = { Dead() } }, { Dead(), Dead() }
      show(tracking.leaks(is_dead))]])
    assert.equal('2 require("timer")[*]\n1 require("hump.timer").handles[1]\n', output)
  end)

  it("says when LÖVE holds the object", function()
    local output =
      lua(PRELUDE .. 'debug.getregistry()["love-references"] = { Dead() } show(tracking.leaks(is_dead))')
    assert.equal(
      '1 registry["love-references"][1] (LÖVE holds it, as for setUserData or a callback)\n',
      output
    )
  end)
end)

describe("a class's name", function()
  it("is that of the place that holds it, if it has no other", function()
    local output = lua(PRELUDE .. [[
      local function class() local made = {} made.__index = made return made end
      local Hidden = class()
      App = { nodes = { Glue = class() }, new_hidden = function() return setmetatable({}, Hidden) end }
      Live = { setmetatable({}, App.nodes.Glue), setmetatable({}, App.nodes.Glue), App.new_hidden() }
      show(tracking.scan())]])
    assert.equal("2 App.nodes.Glue\n1 Hidden\n", output)
  end)

  it("is read from inside a LÖVE game's archive", function()
    local output = lua(PRELUDE .. [[
      local source = "local Bullet = Class(function() end) return Bullet()"
      love = { filesystem = { read = function(path) return path == "src/shots.lua" and source or nil end } }
      Class = fastclass.Class
      Live = (loadstring or load)(source, "@./src/shots.lua")()
      show(tracking.scan())]])
    assert.equal("1 Bullet\n", output)
  end)
end)
