-- The module that `require "fastclass.template"` returns.
local instances = require("fastclass.template.instances")
local lifecycle = require("fastclass.template.lifecycle")

local prepare, start = lifecycle.prepare, lifecycle.start

local template = { archetype = lifecycle.archetype, destroy = lifecycle.destroy }

local new_instance = instances.maker(function(script)
  return script
end)

---@param script table
---@param options? table
---@return table instance
---@return string[] skipped
function template.spawn(script, options)
  local properties, per_instance, skipped = prepare(script, options)
  local instance, sample = new_instance(script)
  instance.Properties, instance.PropertiesInstance = properties, per_instance
  if options then
    instance.id, instance.archetype = options.id, options.archetype
  end
  start(instance, sample)
  return instance, skipped
end

return template
