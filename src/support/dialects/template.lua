-- Instances of templates, whose script stands for their class. A script is not a class itself.

---@type fastclass.Dialect
return {
  constructor_key = "OnSpawn",
  is_class = function()
    return false
  end,
  class_of = function(_, metatable)
    local script = metatable and rawget(metatable, "fastclass_script")
    return type(script) == "table" and script or nil
  end,
  parents = function()
    return {}
  end,
}
