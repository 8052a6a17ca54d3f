-- Construction while instances are tracked, against class.lua's own tracking mode.
local originals = require("lua_tests.support.originals")
local suites = require("benches.suites")

local function construction(implementation)
  local chosen = {}
  for _, workload in ipairs(suites.fresh("benches/workloads.lua", implementation.Class)) do
    chosen[#chosen + 1] = workload[1]:find("^new_") and workload or nil
  end
  return chosen
end

return {
  {
    "class.lua",
    function()
      return construction(originals.tracking_class())
    end,
  },
  {
    "fastclass",
    function()
      local fastclass = require("fastclass")
      require("fastclass.tracking").start()
      return construction(fastclass)
    end,
  },
}
