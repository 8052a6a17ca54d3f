-- c_leaks, c_census and c_why. Each is a search of `fastclass.tracking`, which `job.lua` spreads over ticks.

---@type fastclass.ModContext
local context = ...
local GLOBAL, tracking, console = context.GLOBAL, context.tracking, context.load("console")
local findings, report, take_census =
  context.load("leaks/findings"), context.load("leaks/report"), context.load("leaks/census")
local run_job, world = context.load("leaks/job"), context.load("leaks/world")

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
---@param is_wanted fun(entity: table, prefab: string): any
---@return fastclass.Finding[]
---@return integer total
local function find_removed(pause, is_wanted)
  local options = world.search_options(pause)
  local owner_of
  options.review, owner_of = findings.reviewer(pause, always)
  local rows = tracking.leaks(function(instance)
    local prefab = world.removed_entity(instance)
    return prefab and is_wanted(instance, prefab) and prefab
  end, options)
  local total = 0
  for _, row in ipairs(rows) do
    total = total + row.count
  end
  return findings.of_rows(rows, owner_of), total
end

---@param pause fun()
---@param limit number
---@return string
local function find_leaks(pause, limit)
  local found, total = find_removed(pause, always)
  return report.text(
    ("fastclass: %s removed entities are still held"):format(total > 0 and total or "no"),
    found,
    limit
  )
end

---@param pause fun()
---@param wanted string
---@return string
local function find_prefab(pause, wanted)
  local found, total = find_removed(pause, function(_, prefab)
    return prefab:lower() == wanted:lower()
  end)
  if total == 0 and not world.has_prefab(wanted) then
    return ('fastclass: there is no such prefab as "%s"'):format(console.text(wanted))
  end
  local heading = "fastclass: %s removed entities of the prefab %s are still held"
  return report.text(
    heading:format(total > 0 and total or "no", console.text(wanted)),
    found,
    context.row_limit
  )
end

---@param pause fun()
---@param guid number of no live entity
---@return string
local function find_guid(pause, guid)
  local found = find_removed(pause, function(entity)
    return rawget(entity, "GUID") == guid
  end)
  local heading = found[1] and "fastclass: the removed entity %.14g is still held"
    or "fastclass: no entity has the GUID %.14g"
  return report.text(heading:format(guid), found, context.row_limit)
end

---The censuses of the console and those of the automatic report are two series, so that neither spoils the other. They
---are kept in the context, because searches do not look inside that.
---@type table<string, fastclass.History>
context.histories = { manual = {}, automatic = {} }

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
  run_job("c_leaks()", function(job)
    return find_leaks(job.pause, limit_from(limit))
  end)
end

---@param limit? integer
function commands.c_census(limit)
  run_job("c_census()", function(job)
    return take_census(job, limit_from(limit), context.histories.manual)
  end)
end

---@param wanted? table|string|number an entity, its GUID, or the name of a prefab; the selected entity unless given
function commands.c_why(wanted)
  local selected = rawget(GLOBAL, "GetDebugEntity")
  wanted = tonumber(wanted or false) or wanted or selected and selected()
  if type(wanted) == "boolean" or not wanted then
    return console.say(
      'fastclass: pass an entity, its GUID or the name of a prefab, as in c_why("torch"), or select one with c_select()'
    )
  end
  wanted = type(wanted) == "number" and world.entities()[wanted] or wanted
  local find = type(wanted) == "string" and find_prefab
    or type(wanted) == "number" and find_guid
    or find_holder
  run_job("c_why()", function(job)
    return find(job.pause, wanted)
  end)
end

---Both reports, for `modmain.lua`.
function commands.report_automatically()
  run_job("the automatic report", function(job)
    return find_leaks(job.pause, context.row_limit)
      .. "\n"
      .. take_census(job, context.row_limit, context.histories.automatic)
  end)
end

return commands
