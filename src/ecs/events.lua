-- The `OnAdded` and `OnRemoved` callbacks of a world's queries.
--
-- A change lists the callbacks that it makes due, and calls them once the world is up to date. One of them may make
-- another change, which has a list of its own.
--
-- That change may undo the first. So a query with an `OnAdded` numbers each entity's *stay* in it. The number is negative
-- until an `OnAdded` has been called. A waiting `OnAdded` is dropped if its stay is over, and a stay that ends while it is
-- still negative gets no `OnRemoved`.
local cascade = require("support.cascade")

local try = cascade.try

---@class fastclass.Listener
---@field callback function|false false if it only notes that a stay has ended, or once its query has been removed
---@field query fastclass.Query
---@field sources table[] the world's entities and the list's stores, which give the callback's arguments
---@field is_for_removal boolean
---@field number integer counts up as callbacks are given

---The callbacks that one change has made due. Each takes an item for its listener, one for the stay that it announces
---(or false), one for the entity, and one for each component.
---@class fastclass.Due
---@field done integer
---@field last integer
---@field [integer] any

local events = {}

---@param found fastclass.Listener[]|false
---@param lists fastclass.MatchList[]
---@param is_for_removal boolean
---@return fastclass.Listener[]|false
local function with_listeners(found, lists, is_for_removal)
  for position = 1, #lists do
    for _, listener in ipairs(lists[position].listeners) do
      if listener.is_for_removal == is_for_removal then
        found = found or {}
        found[#found + 1] = listener
      end
    end
  end
  return found
end

---@param enters fastclass.MatchList[]
---@param leaves fastclass.MatchList[]
---@return fastclass.Listener[]|false listeners in the order to call them; false if there are none
function events.listeners_of(enters, leaves)
  local listeners = with_listeners(with_listeners(false, enters, false), leaves, true)
  if listeners then
    table.sort(listeners, function(first, second)
      if first.query ~= second.query then
        return first.query._number < second.query._number
      end
      return first.number < second.number
    end)
  end
  return listeners
end

---@param world fastclass.World
---@param listeners fastclass.Listener[]
---@param index integer of an entity that has the components to pass on
---@param due? fastclass.Due one to add to
---@return fastclass.Due
function events.list(world, listeners, index, due)
  if not due then
    due, world._spare_due = world._spare_due or { done = 0, last = 0 }, false
  end
  ---@type integer, fastclass.Query?, integer|false, boolean
  local last, query, stay, is_wanted = due.last, nil, false, true
  for position = 1, #listeners do
    local listener = listeners[position]
    if listener.query ~= query then
      query = listener.query
      local stays = query._stays
      if not stays then
        stay, is_wanted = false, true
      elseif listener.is_for_removal then
        stay, is_wanted, stays[index] = false, (stays[index] or 1) > 0, false
      else
        -- If the query had a callback before this `OnAdded`, the entity may have a stay already.
        stay, is_wanted = stays[index] or -world._last_stay - 1, true
        world._last_stay, stays[index] = world._last_stay + 1, stay
      end
    end
    if is_wanted and listener.callback then
      local sources = listener.sources
      due[last + 1], due[last + 2], last = listener, stay, last + 2
      for column = 1, #sources do
        due[last + column] = sources[column][index]
      end
      last = last + #sources
    end
  end
  due.last = last
  return due
end

---After an error it can be called again, and goes on with the next callback.
---@param due fastclass.Due
local function call_all(due)
  local done, last = due.done, due.last
  while done < last do
    local listener, stay, first = due[done + 1], due[done + 2], done + 3
    done = done + 2 + #listener.sources
    due.done = done
    local callback = listener.callback
    if callback and stay then
      local stays, index = listener.query._stays, due[first]._index
      local present = stays[index]
      if present == stay or present == -stay then
        stays[index] = stay < 0 and -stay or stay
      else
        callback = false
      end
    end
    if callback then
      callback(unpack(due, first, done))
    end
  end
end

---Calls every callback of the list, even if some fail.
---@param world fastclass.World
---@param due fastclass.Due
---@param failure fastclass.Failure
---@return fastclass.Failure
function events.deliver(world, due, failure)
  local last = due.last
  while due.done < last do
    local done = due.done
    failure = try(failure, call_all, due)
    if due.done == done then
      return failure -- There is no stack or memory left even to begin.
    end
  end
  for position = 1, last do
    due[position] = false
  end
  due.done, due.last, world._spare_due = 0, 0, due
  return failure
end

return events
