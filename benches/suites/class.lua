-- Class against class.lua, with an empty C metamethod as the limit for look-ups.
local suites = require("benches.suites")

local function workloads(implementation)
  return suites.fresh("benches/workloads.lua", implementation.Class, implementation.ReloadedClass)
end

local function floor()
  if rawget(_G, "jit") then
    return nil, "C metamethods are no floor on LuaJIT"
  end
  local floors = {}
  for position, name in ipairs({ "prop_read", "method_lookup", "absent_read" }) do
    local all, classes = workloads(require("lua_tests.support.originals").class())
    for _, class in ipairs(classes) do
      class.__index = assert(package.loadlib("build/floor.so", name))
    end
    floors[position] = all[position]
  end
  return floors
end

local contenders = suites.against_class_lua(workloads)
contenders[3] = { "floor", floor }
return contenders
