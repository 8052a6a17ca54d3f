-- Takes a census, and says what has grown since the one before, and since the first.

---@type fastclass.ModContext
local context = ...
local console, tracking, watch_adders =
  context.load("console"), context.tracking, context.load("leaks/adders")
local findings, piles = context.load("leaks/findings"), context.load("leaks/piles")
local report, world = context.load("leaks/report"), context.load("leaks/world")

---Less growth than this is not reported.
local LEAST_ENTRIES, LEAST_BYTES = 10, 64 * 1024

---@class fastclass.Census
---@field rows table[] of the scan
---@field piles table<string, fastclass.Pile>
---@field entities integer
---@field since_first table<string, integer> the count of each finding since the first census

---One series of censuses.
---@class fastclass.History
---@field first? fastclass.Census
---@field last? fastclass.Census

---Whether a row of growth is worth reporting. Small growth is not. Nor are the game's tables of tasks, listeners and
---live entities, which `piles.lua` counts, or a mod's list of live entities that only grows as the world does.
---@param row table
---@param entities_gained integer
---@return boolean
local function is_news(row, entities_gained)
  if row.kind == "entries" and row.count < LEAST_ENTRIES and row.bytes < LEAST_BYTES then
    return false
  elseif
    (row.kind == "text" or row.kind == "data") and row.bytes < LEAST_BYTES
    or row.kind == "links" and row.count < LEAST_ENTRIES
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

---@param before fastclass.Census
---@param after fastclass.Census
---@param owner_of fun(row: table): fastclass.Owner, string
---@return fastclass.Finding[]
local function growth_between(before, after, owner_of)
  local news = {}
  for _, row in ipairs(tracking.grown(before.rows, after.rows)) do
    news[#news + 1] = is_news(row, after.entities - before.entities) and row or nil
  end
  local grown = findings.of_rows(news, owner_of)
  for _, finding in ipairs(piles.grown(before.piles, after.piles)) do
    grown[#grown + 1] = finding
  end
  return grown
end

---What grows too slowly to be news in one census is named once it has added up, for as long as it goes on growing.
---@param history fastclass.History
---@param census fastclass.Census
---@param owner_of fun(row: table): fastclass.Owner, string
---@return fastclass.Finding[]
local function find_growth(history, census, owner_of)
  local first, last = history.first, history.last
  ---@cast first -nil
  ---@cast last -nil
  local grown, is_named = growth_between(last, census, owner_of), {}
  for _, finding in ipairs(grown) do
    is_named[finding.key] = true
  end
  for _, finding in ipairs(first == last and grown or growth_between(first, census, owner_of)) do
    census.since_first[finding.key] = finding.count
    if not is_named[finding.key] and finding.count > (last.since_first[finding.key] or 0) then
      grown[#grown + 1], finding.what = finding, finding.what .. " since the first census"
    end
  end
  return grown
end

---@param job fastclass.Job
---@param limit number
---@param history fastclass.History
---@return string
return function(job, limit, history)
  local before, options, measured = history.last, world.search_options(job.pause), {}
  local census = { entities = 0, since_first = {} }
  for _ in next, world.entities() do
    census.entities = census.entities + 1
  end
  options.since = before and { before.rows, history.first ~= before and history.first.rows or nil }
  local owner_of
  options.review, owner_of = findings.reviewer(job.pause, function(row)
    return is_news(row, census.entities - math.max(before and before.entities or 0, history.first.entities))
  end)
  function options.members.on_walked(entity, bytes)
    local prefab = world.prefab_of(entity)
    local sum = measured[prefab] or { count = 0, bytes = 0 }
    measured[prefab], sum.count, sum.bytes = sum, sum.count + 1, sum.bytes + bytes
  end
  local function count_piles()
    return piles.count(measured, job.pause)
  end
  census.rows = tracking.scan(options)
  census.piles = count_piles()

  local grown = before and find_growth(history, census, owner_of) or {}
  watch_adders(grown, job, count_piles)
  history.first, history.last = history.first or census, census
  console.log("fastclass: the instances that are alive\n" .. tracking.report(census.rows, limit))
  if not before then
    local form = "fastclass: the census has counted %d entities; the log has its table of classes.\n"
    return form:format(census.entities) .. "Call c_census() again later, to see what has grown."
  end
  console.log(
    "fastclass: the classes that have grown\n"
      .. tracking.report(tracking.diff(before.rows, census.rows), limit)
  )
  local heading = grown[1] and ("%d things have grown"):format(#grown) or "nothing has grown much"
  return report.text(("fastclass: %s; the log has the tables of classes"):format(heading), grown, limit)
end
