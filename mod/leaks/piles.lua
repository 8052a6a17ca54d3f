-- Counts what piles up in the world, and compares two such counts: live entities, tasks and listeners.
--
-- The game keeps these in short-lived tables, so comparing the sizes of tables does not show their growth. More
-- entities bring more tasks and listeners, which is no leak. So only *repeats* are counted: the tasks or listeners that
-- an entity has from one function, after the first.

---@type fastclass.ModContext
local context = ...
local blame, mods, world = context.load("leaks/blame"), context.load("mods"), context.load("leaks/world")
local relays = context.load("blame/relays")

---The least growth that is reported; less is the world's ordinary change. Items have a higher bar, as loot drops all
---the time. Entities and items must also have grown by LEAST_PART of their earlier number.
local LEAST_REPEATS, LEAST_ENTITIES, LEAST_ITEMS, LEAST_PART = 10, 50, 300, 0.2
---The rough size of a task and of a listener, including the table entries that refer to it.
local TASK_BYTES, LISTENER_BYTES = 600, 32

---@class fastclass.Pile
---@field count integer
---@field bytes number
---@field what string
---@field mod? table
---@field place? string
---@field chain string where an admin or an author can look
---@field trail fastclass.Trail
---@field least_entities? integer for a pile of entities, the least growth that counts

local piles = {
  ---The fields of an entity that list its listeners and its tasks.
  FIELDS = { event_listeners = true, event_listening = true, worldstatewatching = true, pendingtasks = true },
}

---@param value any
---@return table
local function as_table(value)
  return type(value) == "table" and value or {}
end

---@param behind fastclass.Behind
---@return fun(fn: function): string place_of `mods.place_of` past any relay, quicker for functions that come again
local function new_place_cache(behind)
  local places = {}
  return function(fn)
    places[fn] = places[fn] or mods.place_of(behind(fn))
    return places[fn]
  end
end

---@param counts table<string, fastclass.Pile>
---@param functions function[] one entity's tasks, or its listeners to one event
---@param pile { what: string, bytes: number, chain: string }
---@param place_of fun(fn: function): string
local function count_repeats(counts, functions, pile, place_of)
  local has_come = {}
  for _, fn in ipairs(functions) do
    local place = type(fn) == "function" and place_of(fn)
    if has_come[place] then
      local key = pile.what .. place
      counts[key] = counts[key]
        or {
          count = 0,
          bytes = 0,
          what = pile.what,
          place = place,
          mod = mods.of_source(place),
          chain = pile.chain,
          trail = { place = place },
        }
      counts[key].count, counts[key].bytes = counts[key].count + 1, counts[key].bytes + pile.bytes
    end
    has_come[place] = place
  end
end

---@param counts table<string, fastclass.Pile>
---@param entity table
---@param place_of fun(fn: function): string
local function count_listeners(counts, entity, place_of)
  local function count(functions, event)
    if as_table(functions)[2] then
      local chain = ("listeners to %s, in %s"):format(tostring(event), world.prefab_of(entity))
      count_repeats(
        counts,
        functions,
        { what = "more listeners", bytes = LISTENER_BYTES, chain = chain },
        place_of
      )
    end
  end
  for event, by_listener in next, as_table(rawget(entity, "event_listeners")) do
    for _, functions in next, as_table(by_listener) do
      count(functions, event)
    end
  end
  for state, functions in next, as_table(rawget(entity, "worldstatewatching")) do
    count(functions, state)
  end
end

---@param counts table<string, fastclass.Pile>
---@param place_of fun(fn: function): string
---@param behind fastclass.Behind
local function count_tasks(counts, place_of, behind)
  local by_entity, entities = {}, world.entities()
  local function add(task, id)
    local functions = by_entity[id] or {}
    by_entity[id], functions[#functions + 1] = functions, world.function_in(task, behind)
  end
  for _, scheduler in ipairs(world.globals({ "scheduler", "staticScheduler" })) do
    for _, due in next, as_table(scheduler.attime) do
      for task in next, due do
        add(task, rawget(task, "id") or as_table(rawget(task, "arg"))[1] or "none")
      end
    end
    for _, thread in next, as_table(scheduler.tasks) do
      add(thread, rawget(thread, "id") or "none")
    end
  end
  for id, functions in pairs(by_entity) do
    if functions[2] then
      local entity = entities[id] or world.is_entity(id) and id
      local chain = entity and "tasks of " .. world.prefab_of(entity) or "tasks in the scheduler"
      count_repeats(counts, functions, { what = "more tasks", bytes = TASK_BYTES, chain = chain }, place_of)
    end
  end
end

---Guesses which mod made an entity that has no prefab, from the functions in its fields, tasks and listeners.
---@param entity table
---@param place_of fun(fn: function): string
---@return table? mod
---@return string? place
local function maker_of(entity, place_of)
  local holders = { entity }
  for task in next, as_table(rawget(entity, "pendingtasks")) do
    holders[#holders + 1] = task
  end
  for _, by_source in next, as_table(rawget(entity, "event_listening")) do
    holders[#holders + 1] = select(2, next(by_source))
  end
  for _, holder in ipairs(holders) do
    for _, fn in next, holder do
      if type(fn) == "function" and mods.of_source(place_of(fn)) then
        return mods.of_source(place_of(fn)), place_of(fn)
      end
    end
  end
end

---@param bytes_by_prefab table<string, { count: integer, bytes: number }> as the walk measured them
---@param pause fun()
---@return table<string, fastclass.Pile>
function piles.count(bytes_by_prefab, pause)
  local behind = relays.find().behind
  local counts, entities, place_of = {}, {}, new_place_cache(behind)
  for _, entity in next, world.entities() do
    entities[#entities + 1] = world.is_entity(entity) and entity or nil
  end
  for _, entity in ipairs(entities) do
    local prefab, mod, place = world.prefab_of(entity), nil, nil
    if not rawget(entity, "prefab") then
      mod, place = maker_of(entity, place_of)
    end
    local key = "entities" .. prefab .. (place or "")
    if not counts[key] then
      if not mod then
        mod, place = mods.of_prefab(prefab)
      end
      counts[key] = {
        count = 0,
        bytes = 0,
        what = "more live " .. prefab,
        mod = mod,
        place = place,
        chain = "Ents[*]",
        trail = { prefab = prefab },
        least_entities = as_table(rawget(entity, "components")).inventoryitem and LEAST_ITEMS
          or LEAST_ENTITIES,
      }
    end
    local measured = bytes_by_prefab[prefab]
    counts[key].count, counts[key].bytes =
      counts[key].count + 1, counts[key].bytes + (measured and measured.bytes / measured.count or 0)
    count_listeners(counts, entity, place_of)
    pause()
  end
  count_tasks(counts, place_of, behind)
  return counts
end

---@param before table<string, fastclass.Pile>
---@param after table<string, fastclass.Pile>
---@return fastclass.Finding[]
function piles.grown(before, after)
  local list = {}
  for key, pile in pairs(after) do
    local old_count = before[key] and before[key].count or 0
    local gain = pile.count - old_count
    if
      gain >= (pile.least_entities and math.max(pile.least_entities, old_count * LEAST_PART) or LEAST_REPEATS)
    then
      -- Any mod can spawn another's prefab.
      local owner = blame.owner_at(pile.mod, pile.place, pile.least_entities and "likely" or "certain")
      list[#list + 1] = {
        count = gain,
        bytes = pile.bytes * gain / pile.count,
        what = pile.what,
        owner = owner,
        chain = pile.chain,
        key = key,
        trail = pile.trail,
      }
    end
  end
  return list
end

return piles
