-- The components of one world that get `Update(dt)`, in the order added. Holes are kept as in a roster.
local host = require("support.host")

local error, setmetatable = host.error, host.setmetatable

---@class fastclass.Updaters
---@field private rows table<table, integer|false>
---@field private targets (table|userdata|false)[] each component, or its native twin
---@field private components (table|false)[]
---@field private count integer
---@field private holes integer
---@field private runs integer
---@field private is_running boolean
local Updaters = {}
Updaters.__index = Updaters

---@private
function Updaters:close_holes()
  local components, targets, kept = self.components, self.targets, 0
  for row = 1, self.count do
    local component, target = components[row], targets[row]
    if component then
      kept, components[row], targets[row] = kept + 1, false, false
      components[kept], targets[kept], self.rows[component] = component, target, kept
    end
  end
  self.count, self.holes = kept, 0
end

---@param component table
---@param target table|userdata
function Updaters:add(component, target)
  if self.count < self.holes * 2 and not self.is_running then
    self:close_holes()
  end
  local row = self.count + 1
  self.components[row], self.targets[row], self.rows[component] = component, target, row
  self.count = row
end

---@param component table
function Updaters:remove(component)
  local row = self.rows[component]
  if row then
    self.components[row], self.targets[row], self.rows[component] = false, false, false
    self.holes = self.holes + 1
  end
end

---@param dt any
function Updaters:run(dt)
  if self.count < self.holes * 4 then
    self:close_holes()
  end
  local targets, this_run = self.targets, self.runs + 1
  self.runs, self.is_running = this_run, true
  for row = 1, self.count do
    local target = targets[row] --[[@as table|false]]
    if target then
      target:Update(dt)
    end
  end
  self.is_running = false
  if self.runs ~= this_run then
    error("Update ran again before it had finished: call it from outside the world's hooks", 0)
  end
end

---@return fastclass.Updaters
return function()
  local rows = setmetatable({}, { __mode = "k" })
  return setmetatable(
    { rows = rows, targets = {}, components = {}, count = 0, holes = 0, runs = 0, is_running = false },
    Updaters
  )
end
