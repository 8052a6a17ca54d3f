-- Loops on which tuning for one hot class can lose, above all on LuaJIT.
local suites = require("benches.suites")

local function distinct_classes(Class, count, value)
  local classes = {}
  for i = 1, count do
    local lines = { "return function(self, x) self.x = x" }
    for field = 1, 2 + i % 7 do
      lines[#lines + 1] = ("self.f%d_%d = %s"):format(i, field, value)
    end
    classes[i] = Class(suites.run(table.concat(lines, " ") .. " end"))
  end
  return classes
end

local IN_TURN = [[
  local classes, count = ...
  return function()
    local kept = {}
    for i = 1, 14000 do kept[i % 256 + 1] = classes[i % count + 1](i) end
    return kept[1].x
  end]]

local GROWN = [[
  local Point = (...)(function(self, x, z) self.x = x if z then self.z = z end end)
  for i = 1, 1000 do Point(i) end
  return function()
    local sum = 0
    for i = 1, 30000 do sum = sum + Point(i, 2).z end
    return sum
  end]]

local TWELVE = [[
  local a, b, c, d, e, f, g, h, j, k, l, m = (unpack or table.unpack)((...))
  return function()
    local sum = 0
    for i = 1, 2000 do
      sum = sum + a(i).x + b(i).x + c(i).x + d(i).x + e(i).x + f(i).x + g(i).x + h(i).x + j(i).x + k(i).x + l(i).x + m(i).x
    end
    return sum
  end]]

return suites.against_class_lua(function(implementation)
  local Class = implementation.Class
  return {
    { "150_in_turn", suites.run(IN_TURN, distinct_classes(Class, 150, "x"), 150) },
    { "1400_in_turn", suites.run(IN_TURN, distinct_classes(Class, 1400, "x"), 1400) },
    { "temporary_grown", suites.run(GROWN, Class) },
    { "twelve_temporary", suites.run(TWELVE, distinct_classes(Class, 12, "{}")) },
  }
end)
