-- Makes instances at their final size, so that their constructors never resize a table.
--
-- Lua doubles a table's hash part each time it is full, so eight fields cost four allocations and rehashes. Here a
-- class that has many instances gets a key template: a table with the keys of a sample instance.
-- A new instance starts as a copy of the template's nodes, with nil as every value.
--
-- A program must not notice. Spare nodes would waste memory, and would take a list's items, which `pairs` then
-- gives out of order. So each instance is checked after its constructor. If it is a misfit, Lua is made to resize it,
-- and if misfits are frequent, the class loses its template. From time to time a series of samples
-- is taken, and the smallest gives the new template.
local host = require("support.host")
local recording = require("support.recording")
local runtime = require("support.runtime")
local traversal = require("support.traversal")

local rawget, rawset = host.rawget, host.rawset
local next = traversal.next

---The size statistics of one class. allocate.rs and presizing.rs use the first three fields.
---@class fastclass.Sizes
---@field wait integer constructions until the next series of samples, and 0 during one
---@field template? table<string, true>
---@field fields? integer how many fields the template's sample had
---@field samples? integer how many of the current series have been seen, and nil before the first sample
---@field last_misfit? integer the value of `wait` when an instance last did not fit
---@field owner? table the class, for recording, if it is not the metatable of its instances

---Makes an instance, with its slots and metatable. It also returns the function that must see the instance after its
---constructor, if any, and the metatable's raw `_ctor`. It returns nothing for props that only Lua can turn into
---slots.
---@alias fastclass.Allocate fun(sizes: fastclass.Sizes, metatable: table, props: any): table, fastclass.Finish?, any

---Returns the size statistics that the class has from now on.
---@alias fastclass.Finish fun(instance: table, sizes: fastclass.Sizes): fastclass.Sizes

---Constructions before the first sample, which alone gives the first template; before the first series; and between
---later series.
local FIRST_WAIT, SECOND_WAIT, LATER_WAIT = 30, 512, 4096
local SAMPLES_IN_SERIES = 8
---Larger instances are left to grow by themselves.
local MAX_NODES = 128
---Resizing an instance costs what a template saves on about this many.
local MISFIT_COST = 32

---@param sizes fastclass.Sizes
local function end_series(sizes)
  sizes.wait, sizes.samples, sizes.last_misfit = LATER_WAIT, 0, nil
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
  local measure, new_table = native.measure, native.new_table

  ---@param sample table
  ---@param nodes integer
  ---@param fields integer
  ---@return table<string, true>
  local function template_of(sample, nodes, fields)
    -- Before Lua 5.4, storing nil under a new key takes a node too. So a sample may need one beyond its fields.
    local template = new_table(nodes > fields and fields + 1 or fields)
    for key in next, sample do
      template[key] = true
    end
    return template
  end

  ---@class fastclass.Presizing
  local presizing = {}

  ---@param class? table needed if the instances' metatable is not their class
  ---@return fastclass.Sizes
  function presizing.new_sizes(class)
    return { wait = FIRST_WAIT, owner = class }
  end

  ---Most classes have few instances, so all may start with these statistics. Whenever they count down to 0, the
  ---class that is constructing gets statistics of its own.
  presizing.shared_sizes = presizing.new_sizes()

  ---@type fastclass.Finish
  local function learn(sample, sizes)
    local nodes, fields = measure(sample)
    local is_usable = fields and fields > 0 and nodes <= MAX_NODES
    if sizes == presizing.shared_sizes then
      sizes.wait = FIRST_WAIT
      sizes = { wait = 0, template = nil, fields = nil, samples = nil }
    end

    if sizes.wait > 0 then
      return sizes -- The sample's constructor made other instances, which ended the series.
    elseif not is_usable then
      sizes.template = nil
    elseif (sizes.samples or 0) == 0 or fields < sizes.fields then
      sizes.template, sizes.fields = template_of(sample, nodes, fields), fields
    end

    if not sizes.samples then
      sizes.wait, sizes.samples = SECOND_WAIT, 0
    elseif is_usable and sizes.samples + 1 < SAMPLES_IN_SERIES then
      sizes.samples = sizes.samples + 1
    else
      end_series(sizes)
    end
    return sizes
  end

  ---@type fastclass.Finish
  local function mend_misfit(misfit, sizes)
    local nodes, fields = measure(misfit)
    -- With more nodes than any template, it has been resized already.
    if nodes <= MAX_NODES then
      force_resize(misfit, nodes)
    end
    local is_frequent = sizes.last_misfit and sizes.last_misfit - sizes.wait < MISFIT_COST
    sizes.last_misfit = sizes.wait
    if is_frequent or not fields then
      sizes.template = nil
    end
    return sizes
  end

  local check_fit = native.new_check_fit(mend_misfit)

  ---@param assign fun(allocate: fastclass.Allocate) called now, and whenever recording starts or stops
  ---@param extra_setter? function in the older generation, the setter of a slot called `_`
  function presizing.supply_allocate(assign, extra_setter)
    local allocate =
      native.new_allocate(nil, learn, check_fit, extra_setter, host.globals, runtime.builtin_pairs)
    recording.subscribe(function(on_instance)
      if not on_instance then
        return assign(allocate)
      end
      assign(function(sizes, metatable, props)
        local instance, finish, constructor = allocate(sizes, metatable, props)
        if instance then
          on_instance(instance, sizes.owner or metatable)
        end
        return instance, finish, constructor
      end)
    end)
  end

  return presizing
end
