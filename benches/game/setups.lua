-- The ways in which the game can get its Class.
local setups = {}

setups.class = { before_boot = function() end }

-- In place of class.lua from the start.
setups.fastclass = {
  before_boot = function()
    require("fastclass").install()
  end,
}

return setups
