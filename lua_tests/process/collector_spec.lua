-- A search must agree with the collector on what is held.
local h = require("lua_tests.support.helpers")
local lua = require("lua_tests.support.process").lua

local PRELUDE = [[
  local Class, tracking = require "fastclass", require "fastclass.tracking"
  local Dead = Class(function(self) self.is_dead = true end)
  local function is_dead(instance) return rawget(instance, "is_dead") and "dead" end
  local function show(rows) for _, row in ipairs(rows) do print(row.count .. " " .. row.chain) end end
  local function growth(action)
    collectgarbage("stop")
    local before = tracking.scan()
    collectgarbage("stop")
    action()
    show(tracking.grown(before, tracking.scan()))
  end
]]

describe("in a random graph of objects, leaks", function()
  for seed = 1, 4 do
    it("reports exactly the marked objects that survive collection, from seed " .. seed, function()
      assert.equal("agreed\n", lua(("require('lua_tests.fuzz.graphs')(%d, 40)"):format(seed * 1000)))
    end)
  end
end)

describe("a weak table", function()
  it("holds a value under a key that is never collected", function()
    local output = lua(PRELUDE .. [[
      local light = debug.upvalueid and debug.upvalueid(growth, 1) or 7
      Data = setmetatable({ [print] = Dead(), [light] = Dead(), name = Dead() }, { __mode = "k" })
      local say = print
      print, _G.print = nil, nil
      local count = 0
      for _, row in ipairs(tracking.leaks(is_dead)) do count = count + row.count end
      say(count)]])
    assert.equal("3\n", output)
  end)

  it("holds no value under a key that is garbage, whatever globals the program has", function()
    local output = lua("setfenv = setfenv or print debug.getfenv = debug.getfenv or error " .. PRELUDE .. [[
      Data = setmetatable({}, { __mode = "k" })
      collectgarbage("stop");
      (function() for _ = 1, 50 do Data[{}] = Dead() end end)()
      show(tracking.leaks(is_dead, { pause = function() end }))]])
    assert.equal("", output)
  end)

  it("does not grow by garbage, nor by objects that something else holds", function()
    local output = lua(PRELUDE .. [[
      Cache, Data, Held = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" }), {}
      growth(function()
        for i = 1, 200 do Held[i] = {} Cache[i], Cache[-i], Data[{}], Data[Held[i] ] = Held[i], {}, {}, true end
      end)]])
    assert.equal("200 Held\n", output)
  end)

  h.it_if(rawget(debug, "upvalueid"), "it needs light userdata", it, pending)(
    "does not grow by live objects under their addresses, as LÖVE's does",
    function()
      local output = lua(PRELUDE .. [[
      Objects, Held = setmetatable({}, { __mode = "v" }), {}
      growth(function()
        for i = 1, 100 do Held[i] = function() return i end Objects[debug.upvalueid(Held[i], 1)] = Held[i] end
      end)]])
      assert.equal("100 Held\n", output)
    end
  )

  it("grows by strings and numbers, and by values under keys that stay", function()
    local output = lua(PRELUDE .. [[
      Pages, Data, Held = setmetatable({}, { __mode = "kv" }), setmetatable({}, { __mode = "k" }), {}
      for i = 1, 100 do Held[i] = {} end
      growth(function()
        for i = 1, 100 do Pages[i], Pages["page" .. i], Data[Held[i] ] = "text" .. i, i, {} end
      end)]])
    assert.equal("200 Pages\n100 Data\n", output)
  end)
end)

describe("FFI data with an __eq", function()
  h.it_if(h.is_luajit, "it needs the FFI", it, pending)("is never compared, wherever it is", function()
    local output = lua(PRELUDE .. [[
      local Vector = require("ffi").metatype("struct { double x; }", { __eq = function() error("compared") end })
      local function hostile()
        local made = { [Vector()] = Vector(), Vector() }
        for key in ("class new name is_a super _ _base _ctor __index __call __cname __name __mode"):gmatch("%S+") do
          made[key] = Vector()
        end
        return made
      end
      Places = { hostile(), setmetatable({}, hostile()), setmetatable(hostile(), hostile()), setmetatable({}, { [Vector()] = 1 }) }
      Visited, Weak = {}, setmetatable(hostile(), { __mode = "k" })
      growth(function() for _ = 1, 200 do Visited[Vector()] = Dead() end end)
      show(tracking.leaks(is_dead, { plain = true, ignore = { Vector() } }))
      print(tracking.why(next(Visited), nil))]])
    assert.equal("200 Visited\n200 Visited[<cdata>]\nVisited -> key\n", output)
  end)
end)
