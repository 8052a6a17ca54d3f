-- The three kinds of cocos2d-x's class(), against the originals or their models.
local originals = require("lua_tests.support.originals")
local suites = require("benches.suites")

local function contender(name, load_part)
  return {
    name,
    function()
      return suites.fresh(
        "benches/cocos_workloads.lua",
        load_part("functions.lua", "fastclass.cocos"),
        load_part("extern.lua", "fastclass.cocos.legacy"),
        load_part("quick.lua", "fastclass.cocos.quick")
      )
    end,
  }
end

return {
  contender("cocos2d-x", originals.cocos),
  contender("fastclass", function(_, module)
    require("fastclass")
    return (require(module))
  end),
}
