-- c_leaks, c_census and c_why. Each is a search of `fastclass.tracking`, which `job.lua` spreads over ticks.

---@type fastclass.ModContext
local context = ...
local GLOBAL, tracking, console = context.GLOBAL, context.tracking, context.load("console")
local findings, piles, report =
  context.load("leaks/findings"), context.load("leaks/piles"), context.load("leaks/report")
local run_job, world = context.load("leaks/job"), context.load("leaks/world")

---Less growth than this is not reported.
local LEAST_ENTRIES, LEAST_BYTES = 10, 64 * 1024

local commands = {}

---@param limit any
---@return number
local function limit_from(limit)
  limit = tonumber(limit)
  return limit and limit == limit and math.max(math.floor(limit), 0) or context.row_limit
end

local function always()
  return true
end

---@param pause fun()
---@param limit number
---@param prefab? string limits the search to this prefab
---@return string
local function find_leaks(pause, limit, prefab)
  local options = world.search_options(pause)
  local owner_of
  options.review, owner_of = findings.reviewer(pause, always)
  local rows = tracking.leaks(function(instance)
    local label = world.removed_entity(instance)
    return (not prefab or label and label:lower() == prefab:lower()) and label
  end, options)
  local total = 0
  for _, row in ipairs(rows) do
    total = total + row.count
  end
  local what = prefab and "removed entities of the prefab " .. console.text(prefab) or "removed entities"
  return report.text(
    ("fastclass: %s %s are still held"):format(total > 0 and total or "no", what),
    findings.of_rows(rows, owner_of),
    limit
  )
end

---Whether a row of growth is worth reporting. Small growth is not. Nor are the game's tables of tasks, listeners and
---live entities, which `piles.lua` counts, or a mod's list of live entities that only grows as the world does.
---@param row table
---@param entities_gained integer
---@return boolean
local function is_news(row, entities_gained)
  if row.kind == "entries" and row.count < LEAST_ENTRIES and row.bytes < LEAST_BYTES then
    return false
  elseif
    row.kind == "text" and row.bytes < LEAST_BYTES or row.kind == "links" and row.count < LEAST_ENTRIES
  then
    return false
  end
  for _, list in ipairs(world.globals(world.ENTITY_LISTS)) do
    if rawequal(row.steps[#row.steps].object, list) then
      return false
    end
  end
  for position = #row.steps, 2, -1 do
    local step, holder = row.steps[position], row.steps[position - 1]
    if
      piles.FIELDS[step.key] and world.is_entity(holder.object)
      or step.key == "attime" and position > #row.steps - 2
    then
      return false
    elseif step.source then
      break
    end
  end
  local entities, live = world.entities(), 0
  for _, sample in ipairs(row.samples or {}) do
    local entity = type(sample.key) == "table" and (rawget(sample.key, "inst") or sample.key) or sample.value
    live = live + ((entities[sample.key] or world.is_live_entity(entity)) and 1 or 0)
  end
  return not row.samples or live * 4 < #row.samples * 3 or row.count > 2 * entities_gained
end

---The previous census. It is kept in the context, because searches do not look inside that.
---@type { rows: table[], piles: table, entities: integer }?
context.last_census = nil

---@param pause fun()
---@param limit number
---@return string
local function take_census(pause, limit)
  local before, options = context.last_census, world.search_options(pause)
  local measured, entities = {}, 0
  for _ in next, world.entities() do
    entities = entities + 1
  end
  local function is_wanted(row)
    return is_news(row, entities - before.entities)
  end
  options.since = before and before.rows
  local owner_of
  options.review, owner_of = findings.reviewer(pause, is_wanted)
  function options.members.on_walked(entity, bytes)
    local prefab = world.prefab_of(entity)
    local sum = measured[prefab] or { count = 0, bytes = 0 }
    measured[prefab], sum.count, sum.bytes = sum, sum.count + 1, sum.bytes + bytes
  end
  local rows = tracking.scan(options)

  local news = {}
  for _, row in ipairs(before and tracking.grown(before.rows, rows) or {}) do
    news[#news + 1] = is_wanted(row) and row or nil
  end
  local grown, counts = findings.of_rows(news, owner_of), piles.count(measured, pause)
  context.last_census = { rows = rows, piles = counts, entities = entities }

  local text = "fastclass: the instances that are alive\n" .. tracking.report(rows, limit)
  if not before then
    return text .. "\nCall c_census() again later, to see what has grown."
  end
  for _, finding in ipairs(piles.grown(before.piles, counts)) do
    grown[#grown + 1] = finding
  end
  return table.concat({
    text,
    "fastclass: the classes that have grown",
    tracking.report(tracking.diff(before.rows, rows), limit),
    report.text(
      grown[1] and ("fastclass: %d things have grown"):format(#grown) or "fastclass: nothing else has grown",
      grown,
      limit
    ),
  }, "\n")
end

---@param pause fun()
---@param object any
---@return string
local function find_holder(pause, object)
  -- A global is likely to be the console's own variable, so it is the answer only if there is no other.
  local options, others = world.search_options(pause), {}
  for name, value in next, GLOBAL do
    others[#others + 1] = type(name) == "string" and rawequal(value, object) and "the global " .. name or nil
  end
  table.sort(others)
  others[#others + 1] = world.is_live_entity(object) and "the game's lists of live entities" or nil
  options.past = world.globals(world.ENTITY_LISTS)
  table.insert(options.past, GLOBAL)
  local owner_of
  options.review, owner_of = findings.reviewer(pause, always)
  local row, name = tracking.chain_to(object, options), console.text(object)
  if not row then
    return ("fastclass: %s is held by %s"):format(
      name,
      others[1] and "only " .. table.concat(others, " and ") or "nothing"
    )
  end
  return ("fastclass: %s is held by %s\n         owner: %s"):format(
    name,
    row.chain,
    report.owner_text((owner_of(row)))
  )
end

---@param limit? integer
function commands.c_leaks(limit)
  run_job("c_leaks()", function(pause)
    return find_leaks(pause, limit_from(limit))
  end)
end

---@param limit? integer
function commands.c_census(limit)
  run_job("c_census()", function(pause)
    return take_census(pause, limit_from(limit))
  end)
end

---@param wanted? table|string an entity or the name of a prefab; the selected entity unless given
function commands.c_why(wanted)
  local selected = rawget(GLOBAL, "GetDebugEntity")
  wanted = wanted or selected and selected()
  if type(wanted) == "number" or type(wanted) == "boolean" or not wanted then
    return console.say(
      'fastclass: pass an entity or the name of a prefab, as in c_why("torch"), or select one with c_select()'
    )
  end
  run_job("c_why()", function(pause)
    return type(wanted) == "string" and find_leaks(pause, context.row_limit, wanted)
      or find_holder(pause, wanted)
  end)
end

---Both reports, for `modmain.lua`.
function context.report_automatically()
  run_job("the automatic report", function(pause)
    return find_leaks(pause, context.row_limit) .. "\n" .. take_census(pause, context.row_limit)
  end)
end

return commands
