-- The direct engine gives the right results even if every fast path falls back on Lua. So these
-- count the API's calls, on hosts that scripts/test/odd_hosts.sh builds for that.
local process = require("lua_tests.support.process")

local COUNT = [[
  local api_calls, Class, cocos = require("host").api_calls, require("fastclass").Class, require("fastclass.cocos")
  local function nothing() end
  local Base = Class(nothing)
  local Thing = Class(Base, function(self) self.a, self.b = 1, 2 end, { prop = nothing, other = nothing })
  local Plain = Class(function(self) self.a, self.b = 1, 2 end)
  local Hero = cocos.class("Hero", cocos.class("Actor"), cocos.class("Events", { emit = print }))
  Thing.Method = nothing
  local thing, hero, source, clone = Thing(), Hero.new(), { a = 1, b = 2, c = 3 }, cocos.clone
  collectgarbage("stop")
  local function calls_of(action)
    for _ = 1, 2000 do action() end
    local fewest = math.huge
    for _ = 1, 3 do
      local before = api_calls()
      action()
      fewest = math.min(fewest, api_calls() - before)
    end
    return fewest
  end
  io.write(calls_of(function() %s end) - calls_of(nothing))]]

-- The most calls that each may make. Returning from a native function counts as one.
local OPERATIONS = {
  ["local _ = thing.prop"] = 1,
  ["local _ = thing.Method"] = 1,
  ["local _ = thing.absent"] = 1,
  ["thing.absent = nil"] = 1,
  ["thing.prop = 1"] = 2,
  ["Base.is_a(thing, Base)"] = 1,
  ["Base.is_a(thing, Plain)"] = 1,
  ["Base.is_a(source, Base)"] = 1,
  ["local _ = thing[1]"] = 5,
  ["Plain()"] = 3,
  ["Thing()"] = 8,
  ["local _ = hero.emit"] = 1,
  ["cocos.iskindof(hero, 'Events')"] = 1,
  ["clone(source)"] = 8,
}

describe("the direct engine stays off the API", function()
  for _, version in ipairs(process.words("STOCK_LUAS")) do
    for operation, most in pairs(OPERATIONS) do
      it(("in %s, on Lua %s"):format(operation, version), function()
        local function calls(engine)
          local output = process.lua(COUNT:format(operation), {
            LUA = ".tools/odd/" .. version .. "-counting",
            LUA_CPATH = ("build/lua%s/?.so"):format((version:gsub("%.", ""))),
            FASTCLASS_ENGINE = engine,
          })
          return assert(tonumber(output), output)
        end
        local direct = calls("direct")
        assert(direct >= 1 and direct <= most, direct .. " calls")
      end)
    end
  end
end)

-- Prints each call whose copy gives neither what the original does, nor an error that says why.
local COPY = [[
  local copy_function, Class = require("host").copy_function, require("fastclass").Class
  local cocos, h = require("fastclass.cocos"), require("lua_tests.support.helpers")
  local Thing = Class(Class(), function(self) self.prop = 5 end, { prop = h.nothing })
  local Hero = cocos.class("Hero", cocos.class("Actor"), cocos.class("Events", { emit = print }))
  local thing, world = Thing(), require("fastclass.ecs").World()
  world:Spawn(Thing())
  local allocate = select(2, h.upvalue(getmetatable(Thing).__call, "allocator")).allocate
  local calls = {
    { Thing.__index, thing, "prop" }, { Thing.__index, thing, "is_a" }, { Thing.__index, thing, 1 },
    { Thing.__newindex, thing, "prop", 5 }, { Thing.__newindex, thing, 1, 1 }, { Thing.is_a, thing, Thing._base },
    { cocos.iskindof, Hero.new(), "Events" }, { getmetatable(Hero).__index, Hero, "emit" },
    { allocate, { wait = 5 }, Thing, nil }, { (world:Query({ Thing }):Each()) },
  }
  for position, call in ipairs(calls) do
    for upvalues = 0, 3 do
      local copied, result = pcall(assert(copy_function(call[1], upvalues)), h.unpack(call, 2, 4))
      local is_clear = not copied and result:find("copied without its upvalues")
      if not (is_clear or copied and result == call[1](h.unpack(call, 2, 4))) then print(position, result) end
    end
  end
  print(#calls)]]

describe("a fast path that is copied without its upvalues", function()
  for _, version in ipairs(process.words("STOCK_LUAS")) do
    it("gives the right value or a clear error, on Lua " .. version, function()
      local output = process.lua(COPY, {
        LUA = ".tools/odd/" .. version .. "-counting",
        LUA_CPATH = ("build/lua%s/?.so"):format((version:gsub("%.", ""))),
      })
      assert.equal("10\n", output)
    end)
  end
end)
