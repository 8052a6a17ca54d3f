-- What keeps objects alive: `why` for one, and `leaks` for all that ought to be gone.
local chains = require("tracking.chains")
local dialects = require("support.dialects")
local host = require("support.host")
local names = require("tracking.names")
local rows = require("tracking.rows")
local runtime = require("support.runtime")
local search = require("tracking.search")
local walk = require("tracking.walk")

runtime.jit_off(true, true)

local error, ipairs, next, pcall, rawequal = host.error, host.ipairs, host.next, host.pcall, host.rawequal
local type = host.type

local holders = {}

---@param object table|function|userdata|thread
---@param ignore? any[]
---@return string?
function holders.why(object, ignore)
  if not search.IS_OBJECT[type(object)] then
    error("expected a table, function, userdata or coroutine, got " .. type(object), 2)
  end
  rows.expect_table(ignore or {}, "a list of the holders to ignore")
  return (
    walk.undisturbed(function()
      local state = walk.new({ ignore = ignore })
      state.target, state.holders[object] = object, nil
      walk.from_roots(state)
      return state.holders[object] and chains.text(chains.steps_to(chains.to(state, { object })[1], true))
    end)
  )
end

---@class fastclass.Cause
---@field label string
---@field count integer itself, and the dead objects that only dead ones hold

---Walks as far as the dead objects, and only then through each. So those met first are the causes.
---@param state fastclass.Walk
---@param label_of fun(object: table, metatable: table?): string?
---@return table[] objects
---@return fastclass.Cause[] causes
local function find_causes(state, label_of)
  local objects, causes = {}, {}
  local start, cause
  function state.meet(object, metatable)
    local label = not rawequal(object, start) and label_of(object, metatable)
    if label and cause then
      cause.count = cause.count + 1
    elseif label then
      objects[#objects + 1], causes[#causes + 1] = object, { label = label, count = 1 }
      return true
    end
  end
  walk.from_roots(state)

  for position, object in ipairs(objects) do
    start, cause = object, causes[position]
    search.spread(state, { start })
  end
  return objects, causes
end

---@param links fastclass.Link[]
---@param causes fastclass.Cause[]
---@return fastclass.Row[]
local function grouped(links, causes)
  local groups = {}
  for position, link in ipairs(links) do
    local steps, cause, source = chains.steps_to(link), causes[position], chains.source_of(link)
    local pattern = chains.text(steps, function(place)
      return steps[place].may_vary
    end)
    local key = #cause.label .. ":" .. cause.label .. #source .. ":" .. source .. pattern
    local group = groups[key]
      or { steps = steps, varies = {}, count = 0, name = cause.label, source = source }
    groups[key], group.count = group, group.count + cause.count
    for place, first in ipairs(group.steps) do
      group.varies[place] = group.varies[place] or steps[place].step ~= first.step
    end
  end

  local list = {}
  for _, group in next, groups do
    local chain = chains.text(group.steps, function(place)
      return group.varies[place]
    end)
    list[#list + 1] = { count = group.count, name = group.name, chain = chain, source = group.source }
  end
  return rows.finished(list)
end

---@param is_dead fun(instance: table): any
---@param options? { ignore?: any[], prefer?: fun(source: string): any }
---@return fastclass.Row[]
function holders.leaks(is_dead, options)
  if type(is_dead) ~= "function" then
    error("expected a function that says whether an instance is dead, got " .. type(is_dead), 2)
  end
  options = options or {}
  rows.expect_table(options, "a table of options")
  return walk.whole(function()
    local state, class_of, describe = walk.new(options), dialects.recogniser(), names.describer()
    local failures, first_problem = 0, nil
    local objects, causes = find_causes(state, function(object, metatable)
      local class = class_of(object, metatable)
      if not class then
        return nil
      end
      local succeeded, verdict = pcall(is_dead, object)
      if not succeeded then
        failures, first_problem = failures + 1, first_problem or type(verdict) == "string" and verdict
      elseif verdict then
        return type(verdict) == "string" and verdict or (describe(class))
      end
    end)
    local list = grouped(chains.to(state, objects, options.prefer), causes)
    rows.notes[list] = failures > 0
        and ("%d were taken for alive, as the test raised an error: %s"):format(
          failures,
          rows.cell(first_problem or "?")
        )
      or nil
    return list
  end)
end

return holders
