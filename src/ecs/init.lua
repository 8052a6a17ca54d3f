-- The module that `require "fastclass.ecs"` returns. docs/ecs.md says what entities, components and systems are.
--
-- How a world is stored:
--
-- * Each entity has an *index*, a small integer that is reused once the entity is gone.
-- * Each component type has a *store*, which holds every entity's component under its index (component_types.lua).
-- * Each filter has a *match list*, the indexes of the entities that match it (match_lists.lua).
-- * Each entity points to its *type set*, which entities with the same types share. A *step* from one set to another
--   is worked out once, and knows which match lists to enter and to leave (type_sets.lua).
--
-- All of that is brought up to date before any hook runs, so a hook may fail or make further changes.
local ordered_list = require("ecs.ordered_list")
local indexes = require("ecs.indexes")
local systems = require("ecs.systems")
local type_sets = require("ecs.type_sets")

---@class fastclass.World
---@field _entities (fastclass.Entity|false)[] by index
---@field _serials integer[] by index, each entity's place in the order of creation; for a free index, the next free one
---@field _free_index integer the index that the next entity gets
---@field _spare any the table for the next entity, or false
---@field _by_id table<any, fastclass.Entity|false>|false
---@field _released_ids integer how many of those are false
---@field _changing function|false see interruptions.lua
---@field _asleep table<table, true> weakly, the components whose `Awake` is waiting
---@field _last_id integer no id that was used or reserved is a larger whole number
---@field _last_serial integer
---@field _repeats table<integer, fastclass.Repeats> by index
---@field _shut_down_of table<integer, function> by index, for entities from templates
---@field _component_types table<table, fastclass.ComponentType> by class, weakly
---@field _stores table<table, fastclass.Store> by class, weakly
---@field _last_number integer numbers the component types and the queries
---@field _pooled_types fastclass.ComponentType[]
---@field _sets table<string, fastclass.TypeSet> by key, weakly
---@field _empty_set fastclass.TypeSet
---@field _lists table<fastclass.MatchList, true> weakly
---@field _newest_lists table<string, fastclass.MatchList> by key, weakly
---@field _spare_due fastclass.Due|false an empty list, for the next change
---@field _last_stay integer
---@field _watched table<fastclass.Query, true> the queries with callbacks, which the program need not keep
---@field _updated fastclass.OrderedList the components that get `Update`
---@field _update_step { enters: table, leaves: table } enters or leaves that list
---@field _update_system fastclass.System calls them
---@field _phases table<string, fastclass.Phase>
---@field _outermost table<thread|true, string> weakly, the phase of the outermost run that each thread has begun
---@field _empty_phases table<string, fastclass.Phase> weakly, those that have been run as events but have no system
---@field _frame integer the number of the newest frame that has not ended, or 0
---@field _last_frame integer
---@field _own_run function|false see `RUN_EVENT` in systems.lua
---@field _profile fastclass.Profile|false
---@field _deferred fastclass.DeferredCalls
local World = { __name = "World" }

for _, methods in ipairs({ require("ecs.world"), systems.methods, require("ecs.query").world_methods }) do
  for name, method in next, methods do
    rawset(World, name, method)
  end
end

local WORLD = { __index = World, fastclass_has_identity = true }

---@param world fastclass.World
---@return string
function WORLD.__tostring(world)
  return ("World (entities: %d, systems: %d)"):format(indexes.count(world), systems.count(world))
end

---@param mode string
---@return table
local function weak(mode)
  return setmetatable({}, { __mode = mode })
end

local ecs = {}

---@return fastclass.World
function ecs.World()
  local updated = ordered_list.new()
  updated.row_of = weak("k")
  local world = {
    _entities = {},
    _serials = {},
    _free_index = 1,
    _spare = false,
    _by_id = false,
    _released_ids = 0,
    _changing = false,
    _asleep = weak("k"),
    _last_id = 0,
    _last_serial = 0,
    _repeats = {},
    _shut_down_of = {},
    _component_types = weak("kv"),
    _stores = weak("kv"),
    _last_number = 0,
    _pooled_types = {},
    _sets = weak("v"),
    _lists = weak("k"),
    _newest_lists = weak("v"),
    _spare_due = false,
    _last_stay = 0,
    _watched = {},
    _updated = updated,
    _update_step = { enters = { updated }, leaves = { updated } },
    _phases = {},
    _outermost = weak("k"),
    _empty_phases = weak("v"),
    _frame = 0,
    _last_frame = 0,
    _own_run = false,
    _profile = false,
    _deferred = { done = 0, last = 0, chain = 0, end_of_round = 0 },
  }
  world._empty_set = type_sets.empty(world)
  world._update_system = systems.new_update_system(world)
  return setmetatable(world, WORLD)
end

return ecs
