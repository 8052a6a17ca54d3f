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
