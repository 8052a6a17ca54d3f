-- Instances of templates, whose script stands for their class. A script is not a class itself.
local CLASS = require("engine.shape").CLASS
local host = require("support.host")

local rawget, type = host.rawget, host.type

---@type fastclass.Dialect
return {
  constructor_key = "OnSpawn",
  is_class = function()
    return false
  end,
  class_of = function(_, metatable)
    local shape = metatable and rawget(metatable, "script_shape")
    return type(shape) == "table" and rawget(shape, CLASS) or nil
  end,
  parents = function()
    return {}
  end,
  renewer = function() end,
}
