-- Makes instances at their final size, so that their constructors never resize a table.
--
-- Lua doubles a table's hash part each time it is full, so eight fields cost four allocations and rehashes. Here a
-- class that has many instances gets a key template: a table with the keys of a sample instance, each in the node
-- where Lua put it. A new instance starts as a copy of those nodes, with nil as every value.
--
-- A program must not notice. Spare nodes would waste memory, and would take a list's items, which `pairs` then
-- gives out of order. So the template comes from the smallest of several samples, and each instance is checked
-- after its constructor. If one does not fit, Lua is made to resize it, and the class loses its template for a
-- while. Samples are taken again at growing intervals, since instances may become larger.
local host = require("support.host")
local recording = require("support.recording")
local runtime = require("support.runtime")

local rawget, rawset = host.rawget, host.rawset

---The size statistics of one class. allocate.rs and layouts.rs use the first three fields.
---@class fastclass.Sizes
---@field wait integer constructions until the next series of samples, and 0 during one
---@field template? table<string, true>
---@field fields? integer how many fields the template's sample had
---@field samples? integer how many of the current series have been seen
---@field interval? integer what `wait` was last set to

---Makes an instance without calling its constructor. If it also returns `finish`, call that after the constructor.
---It returns nothing for props that only Lua can turn into slots.
---@alias fastclass.Allocate fun(sizes: fastclass.Sizes, metatable: table, props: any, class: table): table, fastclass.Finish?
---@alias fastclass.Finish fun(instance: table, sizes: fastclass.Sizes)

---A class with fewer instances than this never pays for learning.
local FIRST_INTERVAL = 64
local LONGEST_INTERVAL = 4096
local SAMPLES_IN_SERIES = 8
---Larger instances are left to grow by themselves.
local MAX_NODES = 128

---@param sizes fastclass.Sizes
local function end_series(sizes)
  local interval = 4 * (sizes.interval or FIRST_INTERVAL)
  sizes.interval = interval < LONGEST_INTERVAL and interval or LONGEST_INTERVAL
  sizes.wait, sizes.samples = sizes.interval, nil
end

---@param sizes fastclass.Sizes
local function drop_template(sizes)
  sizes.template = nil
  end_series(sizes)
end

---Makes Lua resize a table, by filling it with more items than its nodes can hold. All items then move to the array
---part, and the hash part gets just the nodes that the other keys need.
---@param instance table
---@param nodes integer
local function force_resize(instance, nodes)
  local fillers = {}
  for key = 1, nodes + 1 do
    if rawget(instance, key) == nil then
      fillers[#fillers + 1] = key
      rawset(instance, key, true)
    end
  end
  for position = 1, #fillers do
    rawset(instance, fillers[position], nil)
  end
end

---@param native table<string, function> the functions of mod.rs
---@return fastclass.Presizing
return function(native)
  local measure, copy_keys = native.measure, native.copy_keys

  ---@type fastclass.Finish
  local function learn(sample, sizes)
    if sizes.wait > 0 then
      return -- Its constructor made other instances, which ended the series.
    end
    local nodes, fields = measure(sample)
    if not fields or fields == 0 or nodes > MAX_NODES then
      return drop_template(sizes)
    end
    if not sizes.samples or fields < sizes.fields then
      sizes.template, sizes.fields = copy_keys(sample), fields
    end
    sizes.samples = (sizes.samples or 0) + 1
    if sizes.samples == SAMPLES_IN_SERIES then
      end_series(sizes)
    end
  end

  local check_fit = native.new_check_fit(function(misfit, sizes)
    local nodes = measure(misfit)
    -- With more nodes than any template, it has been resized already.
    if nodes <= MAX_NODES then
      force_resize(misfit, nodes)
    end
    drop_template(sizes)
  end)

  ---@class fastclass.Presizing
  local presizing = {}

  ---@return fastclass.Sizes
  function presizing.new_sizes()
    return { wait = FIRST_INTERVAL }
  end

  ---@param assign fun(allocate: fastclass.Allocate) called now, and whenever recording starts or stops
  ---@param extra_setter? function in the older generation, the setter of a slot called `_`
  function presizing.supply_allocate(assign, extra_setter)
    local allocate =
      native.new_allocate(nil, learn, check_fit, extra_setter, host.globals, runtime.builtin_pairs)
    recording.subscribe(function(on_instance)
      if not on_instance then
        return assign(allocate)
      end
      assign(function(sizes, metatable, props, class)
        local instance, finish = allocate(sizes, metatable, props, class)
        if instance then
          on_instance(instance, class)
        end
        return instance, finish
      end)
    end)
  end

  return presizing
end
