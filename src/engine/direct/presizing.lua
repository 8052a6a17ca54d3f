-- Makes instances at their final size, so that their constructors never resize a table.
--
-- Lua doubles a table's hash part each time it is full, so eight fields cost four allocations and rehashes. Here a
-- class that has many instances gets a key template: a table with the keys of a sample instance.
-- A new instance starts as a copy of the template's nodes, with nil as every value.
--
-- From time to time a series of samples is taken, and the smallest gives the new template. An instance with fewer
-- fields than that is a misfit: its spare nodes waste memory. So each instance is checked after its constructor, and
-- a misfit becomes the template, which from then on may only shrink. A class therefore makes very few misfits.
local host = require("support.host")
local recording = require("support.recording")
local runtime = require("support.runtime")

---The size statistics of one class. allocate.rs and presizing.rs use the first three fields.
---@class fastclass.Sizes
---@field wait integer constructions until the next series of samples, and 0 during one
---@field template? table<string, true>
---@field fields? integer how many fields the template's sample had
---@field samples? integer how many of the current series have been seen, and nil before the first sample
---@field has_misfit? boolean whether an instance has not fitted, so that `fields` may no longer grow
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

---@param sizes fastclass.Sizes
---@param fields integer of a sample
---@return boolean suits whether the sample is to give the new template
local function suits_template(sizes, fields)
  local is_first_of_series = (sizes.samples or 0) == 0
  if is_first_of_series then
    return not sizes.has_misfit or fields <= sizes.fields
  end
  return fields < sizes.fields
end

---@param native table<string, function> the functions of mod.rs
---@return fastclass.Presizing
return function(native)
  local measure, new_table = native.measure, native.new_table
  local keep_items_in_order = require("engine.direct.list_order")(native.bar_items_from_nodes)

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
    elseif suits_template(sizes, fields) then
      sizes.template, sizes.fields = template_of(sample, nodes, fields), fields
    end

    if not sizes.samples then
      sizes.wait, sizes.samples = SECOND_WAIT, 0
    elseif is_usable and sizes.samples + 1 < SAMPLES_IN_SERIES then
      sizes.samples = sizes.samples + 1
    else
      sizes.wait, sizes.samples = LATER_WAIT, 0
    end
    return sizes
  end

  ---@type fastclass.Finish
  local function mend_misfit(misfit, sizes)
    local nodes, fields = measure(misfit)
    -- With more nodes than any template, Lua has rehashed it already.
    if nodes <= MAX_NODES then
      keep_items_in_order(misfit, nodes, fields)
    end
    -- Keys other than names count as no fields, so that their class keeps no template.
    sizes.has_misfit, sizes.fields = true, fields or 0
    sizes.template = fields and fields > 0 and template_of(misfit, fields, fields) or nil
    return sizes
  end

  local check_fit = native.new_check_fit(mend_misfit)

  ---@param extra_setter? function in the older generation, the setter of a slot called `_`
  ---@return { allocate: fastclass.Allocate } allocator its function is swapped while tracking records instances
  function presizing.new_allocator(extra_setter)
    local allocate =
      native.new_allocate(nil, learn, check_fit, extra_setter, host.globals, runtime.builtin_pairs)
    local allocator, current = {}, recording.current
    local function allocate_and_report(sizes, metatable, props)
      local instance, finish, constructor = allocate(sizes, metatable, props)
      if instance and current.on_instance then
        current.on_instance(instance, sizes.owner or metatable)
      end
      return instance, finish, constructor
    end
    local function choose()
      allocator.allocate = current.on_instance and allocate_and_report or allocate
    end
    choose()
    recording.on_change[#recording.on_change + 1] = choose
    return allocator
  end

  return presizing
end
