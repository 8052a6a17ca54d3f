-- Naming the classes and functions of a large or minified chunk must not copy its text for each of them.
local lua = require("lua_tests.support.process").lua

local PRELUDE = [[
  Class = require("fastclass").Class
  local tracking = require "fastclass.tracking"
  local PADDING = "do local _ = '" .. ("x"):rep(200000) .. "' end "
  Kept = {}

  -- A chunk of one line, in which `statement` comes 500 times with # as its number.
  local function minified(statement)
    local parts = {}
    for number = 1, 500 do parts[number] = statement:gsub("#", number) end
    return PADDING .. table.concat(parts, " ")
  end
  local function run(source) assert((loadstring or load)(source))() end

  -- Prints how many MB more were in use at the worst moment.
  local function measure(work)
    collectgarbage()
    local before, most = collectgarbage("count"), 0
    debug.sethook(function() most = math.max(most, collectgarbage("count") - before) end, "", 100)
    local result = work()
    debug.sethook()
    io.write(math.floor(most / 1024), " ")
    return result
  end
]]

-- One copy of the text for each of the 500 would be 100 MB.
local function assert_small(expected, code)
  local output = lua(PRELUDE .. code)
  local megabytes, said = output:match("^(%d+) (.-)\n$")
  assert.equal(expected, said, output)
  assert.is_true(tonumber(megabytes) < 30, megabytes .. " MB")
end

describe("a large chunk that was loaded from a string", function()
  it("is scanned in little memory", function()
    assert_small(
      "Kind7",
      [[
      run(minified("Kind# = Class(function() end) function Kind#:Act() end Kept[#] = Kind#()"))
      for _, row in ipairs(measure(tracking.scan)) do
        if row.class == Kind7 then print(row.name) end
      end]]
    )
  end)

  it("is counted by a census in little memory", function()
    assert_small(
      "500",
      [[
      tracking.start()
      run(minified("Kept[#] = Class(function() end)()"))
      print(#measure(tracking.census))]]
    )
  end)

  it("is searched for leaks in little memory", function()
    assert_small(
      "500",
      [[
      Entity = Class(function(self) self.is_dead = true end)
      run(minified("do local entity = Entity() Kept[#] = function() return entity end end"))
      local found = 0
      for _, row in ipairs(measure(function() return tracking.leaks(function(it) return it.is_dead end) end)) do
        found = found + row.count
      end
      print(found)]]
    )
  end)

  it("is not kept by each of its classes that has no constructor", function()
    assert_small(
      "500",
      [[
      measure(function() run(minified("Kept[#] = Class({})")) end)
      print(#Kept)]]
    )
  end)

  it("is not mistaken for another of the same length and beginning", function()
    local output = lua(PRELUDE .. [[
      run(PADDING .. "\nlocal Left = Class(function() end) Kept[1] = Left()")
      run(PADDING .. "\nlocal Rite = Class(function() end) Kept[2] = Rite()")
      local name_of = {}
      for _, row in ipairs(tracking.scan()) do name_of[row.class or row] = row.name end
      print(name_of[getmetatable(Kept[1])], name_of[getmetatable(Kept[2])])]])
    assert.equal("Left\tRite\n", output)
  end)
end)

describe("a long line", function()
  local function naming(source)
    return ([[
      run(%s)
      for _, row in ipairs(measure(tracking.scan)) do
        if row.class == getmetatable(Kept[1]) then print(row.name) end
      end]]):format(source)
  end

  it("is read in little memory where a class is defined after many calls", function()
    assert_small(
      "Last",
      naming([[minified("v# = type(#)") .. " local Last = Class(function() end) Kept[1] = Last()"]])
    )
  end)

  it("is read in little memory where it is above a class", function()
    assert_small(
      "Last",
      naming(
        [[minified("v# = type(#)") .. PADDING .. "\nlocal Last = Class(function() end) Kept[1] = Last()"]]
      )
    )
  end)
end)
