-- The `OnAdded` and `OnRemoved` callbacks of a world's queries.
--
-- A change queues the callbacks that it causes, and calls them once the world is up to date. They are called in the
-- order of their events, also where one of them causes more.
local cascade = require("support.cascade")

local try = cascade.try

---@class fastclass.Listener
---@field callback function one that does nothing, once its query has been removed
---@field query fastclass.Query
---@field sources table[] the world's entities and the list's stores, which give the callback's arguments
---@field is_for_removal boolean
---@field number integer counts up as callbacks are given

---The queue. Each event takes an item for its listener, one for the entity, and one for each component.
---@class fastclass.Events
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
function events.queue(world, listeners, index)
  local queue = world._events
  local last = queue.last
  for position = 1, #listeners do
    local listener = listeners[position]
    local sources = listener.sources
    last = last + 1
    queue[last] = listener
    for column = 1, #sources do
      queue[last + column] = sources[column][index]
    end
    last = last + #sources
  end
  queue.last = last
end

---After an error it can be called again, and goes on with the next event.
---@param queue fastclass.Events
local function call_all(queue)
  local done, last = queue.done, queue.last
  while done < last do
    local listener = queue[done + 1]
    local event_end = done + 1 + #listener.sources
    queue.done = event_end
    listener.callback(unpack(queue, done + 2, event_end))
    done, last = queue.done, queue.last
  end
  for position = 1, last do
    queue[position] = false
  end
  queue.done, queue.last = 0, 0
end

---Calls every callback that is due, even if some fail.
---@param world fastclass.World
---@param failure fastclass.Failure
---@return fastclass.Failure
function events.deliver(world, failure)
  local queue = world._events
  while queue.last > 0 do
    local done = queue.done
    failure = try(failure, call_all, queue)
    if failure and queue.done == done then
      break -- There is no stack or memory left even to begin.
    end
  end
  return failure
end

return events
