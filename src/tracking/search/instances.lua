-- Tells the instances among the tables that a walk meets. It asks the dialects, and remembers what it can.
local dialects = require("support.dialects")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---@return fun(object: table, metatable: any): table?, fastclass.Dialect? class_of give it each table in the walk's order
return function()
  local dialect_of, is_part_of_class = {}, {}
  return function(object, metatable)
    if dialect_of[metatable] then
      return metatable, dialect_of[metatable]
    elseif is_part_of_class[object] then
      return nil
    end
    local class, dialect = dialects.class_of(object)
    if not class then
      local own_dialect = dialects.of(object)
      local part = own_dialect and own_dialect.part_of and own_dialect.part_of(object)
      is_part_of_class[type(part) == "table" and part] = true
    elseif dialect and dialect.is_own_metatable then
      dialect_of[metatable] = dialect
    end
    return class, dialect
  end
end
