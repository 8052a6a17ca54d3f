-- Searches of programs that are built to be hard. benches/searches has their times.
local lua = require("lua_tests.support.process").lua

local PRELUDE = [[
  local Class, tracking = require "fastclass", require "fastclass.tracking"
  local function run(name, source) return assert((loadstring or load)(source, "@" .. name))() end
  Dead = Class(function(self) self.is_dead = true end)
  local function is_dead(instance) return instance.is_dead and "dead" end
  local function show(rows) for _, row in ipairs(rows) do print(row.count .. " " .. row.chain .. " " .. row.source) end end
]]

describe("a hard search", function()
  for name in pairs(require("benches.searches.shapes")) do
    it("counts " .. name .. " in under three times Lua's memory, and pauses throughout #slow", function()
      local output = lua(([[
        if jit then jit.off() end
        local search, expected = require("benches.searches.shapes").%s(60000)
        collectgarbage()
        local before, peak = collectgarbage("count"), 0
        -- Work is counted in thousands of VM instructions.
        local work, work_at_pause, longest = 0, 0, 0
        local function pause()
          peak, longest, work_at_pause = math.max(peak, collectgarbage("count")), math.max(longest, work - work_at_pause), work
        end
        debug.sethook(function() work = work + 1 end, "", 1000)
        local counted = search({ pause = pause })
        pause()
        print(counted == expected, peak - before < 3 * before, longest < work / 10)]]):format(name))
      assert.equal("true\ttrue\ttrue\n", output)
    end)
  end

  it("keeps a few objects of another cause apart from a great many", function()
    local output = lua(PRELUDE .. [[
      Listeners, Players = {}, {}
      local many = run("many.lua", "return function(inst) return function() return inst end end")
      local few = run("few.lua", "return function(inst) return function() return inst end end")
      for i = 1, 5000 do
        Listeners[i] = (i % 1000 == 777 and few or many)(Dead())
        Players[i] = { [i % 1000 == 333 and "pet" or "target"] = Dead() }
      end
      show(tracking.leaks(is_dead))]])
    local expected = "4995 Listeners[*] -> upvalue inst many.lua:1\n4995 Players[*].target unknown\n"
      .. "5 Listeners[*] -> upvalue inst few.lua:1\n5 Players[*].pet unknown\n"
    assert.equal(expected, output)
  end)

  it("folds an index that differs only for the last few objects", function()
    local output = lua(PRELUDE .. [[
      Rooms = { { guests = {} }, { guests = { Dead(), Dead() } } }
      for i = 1, 1000 do Rooms[1].guests[i] = Dead() end
      show(tracking.leaks(is_dead))]])
    assert.equal("1002 Rooms[*].guests[*] unknown\n", output)
  end)

  it("misses nothing in a large table that is rearranged during a pause", function()
    local output = lua(PRELUDE .. [[
      Held = {}
      for i = 1, 16000 do Held["key" .. i] = Dead() end
      local pauses = 0
      show(tracking.leaks(is_dead, { pause = function()
        pauses = pauses + 1
        for i = 1, pauses == 3 and 20000 or 0 do Held["new" .. i] = i end
      end }))]])
    assert.equal("16000 Held[*] unknown\n", output)
  end)

  it("finds a local under any number of tail calls, and between two runs of them", function()
    local output = lua(PRELUDE .. [[
      local function state(left, last) if left > 0 then return state(left - 1, last) end last() end
      local outer = Dead()
      state(3000000, function()
        local between = Dead()
        state(5000, function() show(tracking.leaks(is_dead)) end)
      end)]])
    assert.equal("1 local between unknown\n1 local outer unknown\n", output)
  end)
end)
