-- Puts into words the chains of references that a walk found, and says whose code is on them.
local dialects = require("support.dialects")
local host = require("support.host")
local names = require("tracking.names")
local runtime = require("support.runtime")
local subscript = require("support.subscript")
local visit_references = require("tracking.references").visit

runtime.jit_off(true, true)

local debug, getmetatable, ipairs, rawequal = host.debug, host.getmetatable, host.ipairs, host.rawequal
local table, type = host.table, host.type
local get_metatable = debug.getmetatable or getmetatable

---So many steps are shown at each end of a longer chain, which keeps the cost of a row bounded.
local END_STEPS = 12
---The names in a plain table are taken for data once so many of them lead to the objects.
local MANY_NAMES = 3
---Listing a coroutine's frames takes quadratic time.
local MAX_FRAMES = 200

---The place of one object on a chain. Chains share their links, and so form a tree.
---@class fastclass.Link
---@field object any
---@field holder? fastclass.Link
---@field held table<any, fastclass.Link>
---@field depth integer
---@field step string the words that lead to it from its holder
---@field may_vary? boolean whether the step is a key that could be any other
---@field head fastclass.Link the last link of the chain's shown start
---@field source? string that of the nearest function or instance, from this one up
---@field preferred? string the same, among the sources that are preferred

local chains = {}

---@param object any
---@return table? class
local function class_of(object)
  return type(object) == "table" and dialects.class_of(object, get_metatable(object)) or nil
end

---Names the steps to all that one link holds, in one pass over it.
---@param link fastclass.Link
---@param ignored_globals table<string, true>
local function name_steps(link, ignored_globals)
  local holder, named = link.object, {}
  local is_globals = rawequal(holder, host.globals)
  visit_references(holder, function(held, relation, detail)
    local child = link.held[held]
    if not child or child.may_vary ~= nil or is_globals and ignored_globals[detail] then
      return
    elseif relation == "field" then
      child.step, child.may_vary = subscript(detail), type(detail) ~= "string" or not detail:find("^[%a_]+$")
      named[#named + 1] = type(detail) == "string" and child or nil
    else
      child.step, child.may_vary = " -> " .. relation .. (detail and " " .. detail or ""), false
    end
  end, MAX_FRAMES)
  local is_record = not link.holder or named[1] and class_of(holder)
  for _, child in ipairs(named) do
    child.may_vary = not is_record and (child.may_vary or #named >= MANY_NAMES)
  end
end

---@param state fastclass.Walk
---@param objects any[] which the walk has reached
---@param prefer? fun(source: string): any
---@return fastclass.Link[] links that of each object
function chains.to(state, objects, prefer)
  local holders, link_of, in_order, links = state.holders, {}, {}, {}
  for position, object in ipairs(objects) do
    local missing, at = {}, object
    while type(at) ~= "string" and not link_of[at] do
      missing[#missing + 1], at = at, holders[at]
    end
    local holder = link_of[at]
    for place = #missing, 1, -1 do
      -- The native search sees more than Lua's debug library, if the host has that at all.
      local step = not holder and at or type(holder.object) == "function" and " -> upvalue" or " -> reference"
      local link =
        { object = missing[place], holder = holder, step = step, depth = holder and holder.depth + 1 or 1 }
      link.head = link.depth <= END_STEPS and link or holder.head
      if holder then
        holder.held = holder.held or {}
        holder.held[link.object] = link
      end
      link_of[link.object], in_order[#in_order + 1], holder = link, link, link
    end
    links[position] = link_of[object]
  end

  local source_of = {}
  for _, link in ipairs(in_order) do
    if link.held then
      name_steps(link, state.ignored_globals)
      local code, holder =
        type(link.object) == "function" and link.object or class_of(link.object), link.holder or {}
      if code and not source_of[code] then
        source_of[code] = names.source_of(code)
      end
      local own = source_of[code] ~= names.UNKNOWN and source_of[code] or nil
      link.source, link.preferred =
        own or holder.source, own and prefer and prefer(own) and own or holder.preferred
    end
  end
  return links
end

---@param link fastclass.Link
---@return string
function chains.source_of(link)
  return link.holder and (link.holder.preferred or link.holder.source) or names.UNKNOWN
end

local GAP = { step = " ... " }

---@param link fastclass.Link
---@param is_whole? boolean
---@return fastclass.Link[] steps from the root; unless `is_whole`, without the middle of a long chain
function chains.steps_to(link, is_whole)
  local is_cut = not is_whole and link.depth > 2 * END_STEPS + 1
  local steps, at = {}, link
  for position = is_cut and 2 * END_STEPS + 1 or link.depth, 1, -1 do
    if is_cut and position == END_STEPS + 1 then
      steps[position], at = GAP, link.head
    else
      steps[position], at = at, at.holder
    end
  end
  return steps
end

---@param steps fastclass.Link[]
---@param is_folded? fun(position: integer): boolean?
---@return string
function chains.text(steps, is_folded)
  local words = {}
  for position, link in ipairs(steps) do
    words[position] = is_folded and is_folded(position) and "[*]" or link.step
  end
  return (table.concat(words):gsub("^_G%.", ""))
end

return chains
