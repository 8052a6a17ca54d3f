-- The module that `require "fastclass.ecs"` returns.
local host = require("support.host")
local new_updaters = require("ecs.updaters")

local setmetatable = host.setmetatable

local WORLD = { __index = require("ecs.world") }

local ecs = {}

---@return fastclass.World
function ecs.World()
  local world = {
    _entities = {},
    _blanks = {},
    _spare_books = {},
    _open_rosters = {},
    _events = { done = 0, last = 0 },
    _created = 0,
    _kinds = {},
    _updaters = new_updaters(),
    _phases = {},
    _systems = setmetatable({}, { __mode = "k" }),
  }
  return setmetatable(world, WORLD)
end

return ecs
