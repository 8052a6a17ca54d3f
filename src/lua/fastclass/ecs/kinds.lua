-- What a world knows about one component type, whatever dialect of class it is.
local late_fields = require("fastclass.shapes").late_fields
local renewer_for = require("fastclass.ecs.renew")

---@alias fastclass.TellRosters fun(first: table)

---@class fastclass.Kind
---@field type table
---@field is_cocos boolean
---@field constructor_key string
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

---@param class table
---@return boolean
local function is_cocos(class)
  return rawget(class, "__cname") ~= nil and rawget(class, "new") ~= nil
end

---@param value any
---@return string? problem
function kinds.why_not_a_class(value)
  if type(value) == "string" then
    return "pass the class itself, not its name"
  elseif type(value) ~= "table" then
    return ("expected a component class, got %s"):format(type(value))
  end
  local metatable = getmetatable(value)
  if not (is_cocos(value) or type(metatable) == "table" and rawget(metatable, "__call")) then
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
    meet(rawget(ancestor, "_base"))
    meet(rawget(ancestor, "super"))
    for _, parent in ipairs(rawget(ancestor, "__supers") or {}) do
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
    local cocos = is_cocos(class)
    late_fields[class] = "entity"
    known[class] = {
      type = class,
      is_cocos = cocos,
      constructor_key = cocos and "ctor" or "_ctor",
      ancestors = ancestors_of(class),
      rosters = {},
      put = false,
      drop = false,
      renew = renewer_for(class, cocos),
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
