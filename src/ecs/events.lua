-- The callbacks of a world's queries that are due. They wait until the books are in order, and are then
-- called in the order of their events, also where one causes more.
local cascade = require("support.cascade")
local host = require("support.host")

local ipairs = host.ipairs

---Each callback, and then its entity.
---@class fastclass.Events
---@field done integer
---@field last integer

local events = {}

---@param due fastclass.Events
---@param callbacks function[]
---@param entity table
function events.add(due, callbacks, entity)
  for _, callback in ipairs(callbacks) do
    due[due.last + 1], due[due.last + 2] = callback, entity
    due.last = due.last + 2
  end
end

---@param due fastclass.Events
---@param steps fastclass.Steps
function events.deliver(due, _, steps)
  local done = due.done
  if done == due.last then
    due.done, due.last = 0, 0
    return
  end
  cascade.push(steps, events.deliver, due)
  local callback, entity = due[done + 1], due[done + 2]
  due[done + 1], due[done + 2], due.done = false, false, done + 2
  callback(entity)
end

return events
