-- Instances of templates, whose script stands for their class. A script is not a class itself.
local has_a_function = require("support.has_a_function")

return {
  constructor_keys = { "OnSpawn" },
  is_class = function()
    return false
  end,
  is_script = function(value)
    return type(rawget(value, "Properties")) == "table" and has_a_function(value)
  end,
  class_of = function(_, metatable)
    local script = metatable and rawget(metatable, "fastclass_script")
    return type(script) == "table" and script or nil
  end,
  parents = function()
    return {}
  end,
  name = function() end,
}
