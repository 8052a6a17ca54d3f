-- A leak, from symptom to cause. docs/tracking.md walks through it.
local Class = require("fastclass").Class
local tracking = require("fastclass.tracking")

local TheWorld = { listeners = { nightfall = {} } }
rawset(_G, "TheWorld", TheWorld)

local Health = Class(function(self, max)
  self.current = max
end)

local Spider = Class(function(self)
  self.health = Health(100)
  table.insert(TheWorld.listeners.nightfall, function()
    self.awake = true
  end)
end)

function Spider:Remove()
  self.health = nil -- and forgets to remove its listener
end

tracking.start()
local before = tracking.census()
for _ = 1, 50 do
  Spider():Remove()
end

local growth = tracking.diff(before, tracking.census())
print(tracking.report(growth))
print(tracking.why(tracking.instances(growth[1].class)[1]))
