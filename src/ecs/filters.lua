-- Filters: checking one, and keeping a roster of the entities that match it.
local books_of = require("ecs.books")
local host = require("support.host")
local kinds = require("ecs.kinds")
local new_roster = require("ecs.roster")

local ipairs, next, table, tostring, type = host.ipairs, host.next, host.table, host.tostring, host.type
local unpack = host.unpack

---A roster has an upvalue or two for each type, and Lua 5.1 allows 60.
local MAX_TYPES = 16

---@class fastclass.Selection
---@field roster fastclass.Roster
---@field listeners table<fastclass.Listener, fastclass.Kind>
---@field is_open boolean whether an entity without components matches

local filters = {}

---@param list any
---@param title string
---@param seen table<table, true>
---@return string? problem
local function why_not_a_list(list, title, seen)
  if type(list) ~= "table" or not kinds.why_not_a_class(list) then
    return "list the component classes in a table: { Position, Velocity, without = { Frozen } }"
  end
  local count = 0
  for key in next, list do
    if type(key) == "number" then
      count = count + 1
      local problem = kinds.why_not_a_class(list[count]) or seen[list[count]] and "it is listed twice"
      if problem then
        return ("%s %d: %s"):format(title, count, problem)
      end
      seen[list[count]] = true
    elseif title ~= "type" or key ~= "without" and key ~= "any" then
      return ("a filter has types, `without` and `any`, and no %s"):format(tostring(key))
    end
  end
end

---@param filter any
---@param may_be_empty boolean
---@return string? problem
function filters.why_not_a_filter(filter, may_be_empty)
  local seen = {}
  local problem = why_not_a_list(filter, "type", seen)
    or filter.without ~= nil and why_not_a_list(filter.without, "without", seen)
    or filter.any ~= nil and why_not_a_list(filter.any, "any", seen)
  if problem then
    return problem
  elseif filter.any and not filter.any[1] then
    return "nothing has any of no types: leave `any` out, or list some"
  elseif #filter > MAX_TYPES or not (may_be_empty or next(seen)) then
    return ("list from 1 to %d component classes, or pass nil for a system that runs once"):format(MAX_TYPES)
  end
end

---@param books table
---@param types table[]
---@return boolean
local function has_any(books, types)
  for position = 1, #types do
    if books[types[position]] then
      return true
    end
  end
  return false
end

---@param world fastclass.World
---@param filter table
---@param action? function
---@return fastclass.Selection
function filters.select(world, filter, action)
  local types, without, any =
    { unpack(filter) }, { unpack(filter.without or {}) }, filter.any and { unpack(filter.any) }
  local function admits(books)
    return not has_any(books, without) and (not any or has_any(books, any))
  end
  local roster = new_roster(types, (without[1] or any) and admits or false, action)
  for _, entity in ipairs(books_of.by_age(world._entities)) do
    roster.put(entity._books, entity)
  end

  local selection = { roster = roster, listeners = {}, is_open = not (types[1] or any) }
  local function listen(Type, listener)
    local kind = kinds.get(world._kinds, Type)
    listener.roster, selection.listeners[listener] = roster, kind
    table.insert(kind.listeners, listener)
    kinds.review_listeners(kind)
  end
  for position, Type in ipairs(types) do
    listen(
      Type,
      { put = roster.put, put_gate = types[position % #types + 1], drop = roster.drop, drop_gate = roster }
    )
  end
  local function review(books, entity)
    return (admits(books) and roster.put or roster.drop)(books, entity)
  end
  for _, list in ipairs({ without, any }) do
    for _, Type in ipairs(list) do
      local gate = types[1] or books_of.SERIAL
      listen(Type, { put = review, put_gate = gate, drop = review, drop_gate = gate })
    end
  end
  world._open_rosters[#world._open_rosters + 1] = selection.is_open and roster or nil
  return selection
end

---@param world fastclass.World
---@param selection fastclass.Selection
function filters.forget(world, selection)
  local roster = selection.roster
  for listener, kind in next, selection.listeners do
    listener.roster = false
    -- Until the kind is next used it keeps the listener, which must not keep the system.
    listener.put, listener.drop, listener.drop_gate = nil, nil, nil
    kinds.review_listeners(kind)
  end
  for position = selection.is_open and #world._open_rosters or 0, 1, -1 do
    if world._open_rosters[position] == roster then
      table.remove(world._open_rosters, position)
      break
    end
  end
  roster.on_removed = false
  roster.clear()
  for _, entity in next, world._entities do
    if entity._books[roster] == false then
      entity._books[roster] = nil
    end
  end
end

return filters
