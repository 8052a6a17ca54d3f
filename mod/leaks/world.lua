-- What a search needs to know about the game: what an entity is, and in which order to walk the world.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods, relays = context.GLOBAL, context.load("mods"), context.load("blame/relays")

---These globals are walked last, so that a report names any other holder first. The schedulers and managers hold nearly
---every entity, in lists that change each tick. A chain through `ClassRegistry` would not show the class's name.
local WALKED_LAST = { "ClassRegistry", "scheduler", "staticScheduler", "SGManager", "BrainManager" }

local world = {
  ---The globals in which the game lists live entities.
  ENTITY_LISTS = {
    "Ents",
    "UpdatingEnts",
    "NewUpdatingEnts",
    "StaticUpdatingEnts",
    "NewStaticUpdatingEnts",
    "WallUpdatingEnts",
    "NewWallUpdatingEnts",
    "AwakeEnts",
  },
}

---@param names string[]
---@return table[] tables those globals that are tables in this game
function world.globals(names)
  local tables = {}
  for _, name in ipairs(names) do
    tables[#tables + 1] = type(rawget(GLOBAL, name)) == "table" and rawget(GLOBAL, name) or nil
  end
  return tables
end

---@return table<any, table> entities by their GUID
function world.entities()
  return rawget(GLOBAL, "Ents") or {}
end

---@param value any
---@return boolean
function world.is_entity(value)
  return type(value) == "table" and rawequal(getmetatable(value), rawget(GLOBAL, "EntityScript") or false)
end

---@param value any
---@return boolean
function world.is_live_entity(value)
  return world.is_entity(value) and rawequal(world.entities()[rawget(value, "GUID") or false], value)
end

---@param entity table
---@return string
function world.prefab_of(entity)
  return tostring(rawget(entity, "prefab") or "entity without a prefab")
end

---@param name string in any case of its letters
---@return boolean
function world.has_prefab(name)
  for prefab in next, rawget(GLOBAL, "Prefabs") or {} do
    if tostring(prefab):lower() == name:lower() then
      return true
    end
  end
  for _, entity in next, world.entities() do
    if world.prefab_of(entity):lower() == name:lower() then
      return true
    end
  end
  return false
end

---@param value table
---@return string|false prefab if it is an entity that has been removed
function world.removed_entity(value)
  return world.is_entity(value) and not value:IsValid() and world.prefab_of(value)
end

---@param value any
---@param behind fastclass.Behind
---@return function? fn the value itself, or the field `fn` of a task or of any other table; for a relay, what it calls
function world.function_in(value, behind)
  local task = type(value) == "table" and value or nil
  local fn = task and rawget(task, "fn") or value
  return type(fn) == "function" and behind(fn, task) or nil
end

---Each task refers to the scheduler's list that it is in, and through that to unrelated tasks. A search must not
---follow those fields.
---@return table<table, string> fields by class
local function back_references()
  local fields = { [rawget(GLOBAL, "Periodic") or {}] = "list" }
  for _, scheduler in ipairs(world.globals({ "scheduler", "staticScheduler" })) do
    local _, thread = next(scheduler.tasks or {})
    fields[getmetatable(thread) or {}] = "list"
  end
  return fields
end

---To be called in the search's own coroutine.
---@param pause fun()
---@return table options for `fastclass.tracking`
function world.search_options(pause)
  local mod_of, behind = mods.lookup(), relays.find().behind
  return {
    pause = pause,
    ignore = { context, (coroutine.running()) },
    prefer = mod_of,
    members = { of = world.entities(), group = world.prefab_of },
    last = world.globals(WALKED_LAST),
    back_references = back_references(),
    -- Chains through the tasks or environments of two mods look alike, but must not become one row.
    distinguish = function(holder)
      local fn = world.function_in(holder, behind)
      if fn and fn ~= holder then
        return mod_of(mods.place_of(fn)) or type(holder) == "function" and "game"
      end
      return mods.of_environment(holder)
    end,
  }
end

return world
