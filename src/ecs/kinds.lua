-- What a world knows about one component type, whatever dialect of class it is.
local dialects = require("support.dialects")
local host = require("support.host")

local getmetatable, ipairs, rawget, table = host.getmetatable, host.ipairs, host.rawget, host.table
local type = host.type

---@alias fastclass.TellRosters fun(first: table)

---@class fastclass.Kind
---@field type table
---@field factory_key string|false
---@field constructor_key? string
---@field ancestors table<table, true> the type too
---@field rosters fastclass.Roster[] of the systems that name the type
---@field put fastclass.TellRosters|false that of every roster
---@field drop fastclass.TellRosters|false likewise
---@field renew? fastclass.Renew nil if instances cannot be reused
---@field has_updated boolean whether any instance has been among the updaters
---@field has_repeated boolean whether any entity has had two instances at once
---@field pool (table|false)[]
---@field pooled integer

local kinds = {}

---@param value any
---@return string? problem
function kinds.why_not_a_class(value)
  if type(value) == "string" then
    return "pass the class itself, not its name"
  elseif type(value) ~= "table" then
    return ("expected a component class, got %s"):format(type(value))
  end
  local metatable = getmetatable(value)
  if not (dialects.of(value) or type(metatable) == "table" and rawget(metatable, "__call")) then
    return "expected a component class, as Class(...) or class(...) returns, not an instance or a plain table"
  end
end

---@param class table
---@return table<table, true>
local function ancestors_of(class)
  local ancestors, queue = { [class] = true }, { class }
  local function meet(parent)
    if type(parent) == "table" and not ancestors[parent] then
      ancestors[parent], queue[#queue + 1] = true, parent
    end
  end
  for _, ancestor in ipairs(queue) do
    local dialect = dialects.of(ancestor)
    for _, parent in ipairs(dialect and dialect.parents(ancestor) or {}) do
      meet(parent)
    end
  end
  return ancestors
end

---@param known table<table, fastclass.Kind>
---@param class table
---@return fastclass.Kind
function kinds.get(known, class)
  if not known[class] then
    -- Any other table that can be called will do as a type, without ancestors or a pool.
    local dialect = dialects.of(class)
    known[class] = {
      type = class,
      factory_key = dialect and dialect.factory_key or false,
      constructor_key = dialect and dialect.constructor_key,
      ancestors = ancestors_of(class),
      rosters = {},
      put = false,
      drop = false,
      renew = dialect and dialect.renewer(class),
      has_updated = false,
      has_repeated = false,
      pool = {},
      pooled = 0,
    }
  end
  return known[class]
end

---@param step fastclass.TellRosters
---@param rest fastclass.TellRosters|false
---@return fastclass.TellRosters
local function chained(step, rest)
  return rest and function(first)
    step(first)
    return rest(first)
  end or step
end

---A chain of calls costs less than a loop over the few rosters that a type has.
---@param kind fastclass.Kind
---@param roster fastclass.Roster
function kinds.add_roster(kind, roster)
  table.insert(kind.rosters, roster)
  kind.put, kind.drop = chained(roster.put, kind.put), chained(roster.drop, kind.drop)
end

---@param kind fastclass.Kind
---@param removed fastclass.Roster
function kinds.remove_roster(kind, removed)
  -- Built aside, so that running out of memory loses no other system.
  local rest = { rosters = {}, put = false, drop = false }
  for _, roster in ipairs(kind.rosters) do
    if roster ~= removed then
      kinds.add_roster(rest, roster)
    end
  end
  kind.rosters, kind.put, kind.drop = rest.rosters, rest.put, rest.drop
end

return kinds
