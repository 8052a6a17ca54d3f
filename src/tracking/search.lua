-- Breadth first through the heap. It runs no metamethod.
local host = require("support.host")
local markers = require("support.dialects").markers
local references = require("tracking.references")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local debug, getmetatable, next, rawget = host.debug, host.getmetatable, host.next, host.rawget
local type = host.type

---@class fastclass.Walk
---@field holders table for each object reached, the one that holds it; a name for a root; true if it is left out
---@field waiting table for each weak key not scanned yet, a chain of `{ table, rest }` whose values wait for it
---@field ignored_globals table<string, true>
---@field target? any the walk ends once it has this
---@field meet? fun(object: table, metatable: table?): boolean? shown each table that may be an instance; true keeps the walk out of it
---@field sizes? table<table, integer> gets the count of entries of each large table

local get_metatable, HAS_EPHEMERONS = debug.getmetatable or getmetatable, runtime.has_ephemerons
local IS_OBJECT = { table = true, ["function"] = true, userdata = true, thread = true }
---Tables with fewer entries are left out of `sizes`.
local LARGE = 64

---@param object table
---@return boolean
local function is_marked(object)
  for position = 1, #markers do
    if rawget(object, markers[position]) ~= nil then
      return true
    end
  end
  return false
end

---@param state fastclass.Walk
---@param frontier any[]
local function spread(state, frontier)
  local holders, waiting, meet, sizes, target =
    state.holders, state.waiting, state.meet, state.sizes, state.target
  local reached, count, current = {}, 0, nil

  local function reach(held, holder)
    if IS_OBJECT[type(held)] and holders[held] == nil then
      count = count + 1
      holders[held], reached[count] = holder, held
    end
  end

  local function visit(held)
    reach(held, current)
  end

  local function scan_table(object, metatable)
    local mode = type(metatable) == "table" and rawget(metatable, "__mode")
    local weak_keys = type(mode) == "string" and mode:find("k", 1, true)
    local weak_values = type(mode) == "string" and mode:find("v", 1, true)
    local entries = 0
    for key, value in next, object do
      entries = entries + 1
      local key_is_object = IS_OBJECT[type(key)]
      if not weak_values and IS_OBJECT[type(value)] and holders[value] == nil then
        if weak_keys and key_is_object and HAS_EPHEMERONS and holders[key] == nil then
          waiting[key] = { object, waiting[key] }
        else
          count = count + 1
          holders[value], reached[count] = object, value
        end
      end
      if key_is_object and not weak_keys then
        reach(key, object)
      end
    end
    if sizes and entries >= LARGE and not (weak_keys and weak_values) then
      sizes[object] = entries
    end
    reach(metatable, object)
  end

  local function scan(object)
    if type(object) == "table" then
      local metatable = get_metatable(object)
      if meet and (metatable or is_marked(object)) and meet(object, metatable) then
        return
      end
      scan_table(object, metatable)
    else
      current = object
      references.visit_all(object, visit)
    end
    local link = waiting[object]
    while link do
      reach(rawget(link[1], object), link[1])
      link = link[2]
    end
  end

  while frontier[1] ~= nil and holders[target] == nil do
    for position = 1, #frontier do
      scan(frontier[position])
    end
    frontier, reached, count = reached, {}, 0
  end
end

return {
  IS_OBJECT = IS_OBJECT,
  registry = references.registry,
  light_userdata = references.light_userdata,
  bytes_of = references.table_bytes,
  spread = spread,
}
