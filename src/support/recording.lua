-- Lets `fastclass.tracking` see each new instance, at no cost while it is off.
--
-- Code that makes instances does not test whether recording is on. It calls `current.set_class`, which is Lua's own
-- `setmetatable` until recording swaps it for a function that also reports the instance.

---@alias fastclass.OnInstance fun(instance: table, class: table)

local recording = {}

---`set_class` needs its `class` only where the metatable is not the class itself.
---@type { set_class: (fun(instance: table, metatable: table, class?: table): table), on_instance?: fastclass.OnInstance }
recording.current = { set_class = setmetatable }

---Functions to call whenever recording starts or stops, for code that makes instances in some other way.
---@type fun()[]
recording.on_change = {}

---@param on_instance? fastclass.OnInstance gets each instance before its constructor runs; nil stops recording
function recording.set(on_instance)
  local function set_and_report(instance, metatable, class)
    on_instance(setmetatable(instance, metatable), class or metatable) ---@diagnostic disable-line: need-check-nil
    return instance
  end
  recording.current.on_instance = on_instance
  recording.current.set_class = on_instance and set_and_report or setmetatable
  for _, action in ipairs(recording.on_change) do
    action()
  end
end

return recording
