-- Lets `fastclass.tracking` see each new instance, at no cost while it is off.
--
-- Code that makes instances does not test whether recording is on. It calls `setmetatable` through a local
-- variable, and recording swaps that variable for a function that also reports the instance.

---@alias fastclass.OnInstance fun(instance: table, class: table)

---Like `setmetatable`. `class` is needed only where the metatable is not the class itself.
---@alias fastclass.SetClass fun(instance: table, metatable: table, class?: table): table

local recording = {}

---@type fastclass.OnInstance?
local current
---@type fun(on_instance?: fastclass.OnInstance)[]
local subscribers = {}

---@param subscriber fun(on_instance?: fastclass.OnInstance) called now, and whenever recording starts or stops
function recording.subscribe(subscriber)
  subscribers[#subscribers + 1] = subscriber
  subscriber(current)
end

---@param assign fun(set_class: fastclass.SetClass) stores the function that is to give instances their metatable
function recording.supply_setmetatable(assign)
  recording.subscribe(function(on_instance)
    if not on_instance then
      return assign(setmetatable)
    end
    assign(function(instance, metatable, class)
      on_instance(setmetatable(instance, metatable), class or metatable)
      return instance
    end)
  end)
end

---@param on_instance? fastclass.OnInstance gets each instance before its constructor runs; nil stops recording
function recording.set(on_instance)
  current = on_instance
  for _, subscriber in ipairs(subscribers) do
    subscriber(on_instance)
  end
end

return recording
