-- The kinds of class that fastclass knows. Each has a file in this folder, so that tracking and the
-- ECS can recognise its classes without loading the submodule that makes them.

---No function runs a metamethod, and each holds for the classes of the original too.
---@class fastclass.Dialect
---@field is_class fun(value: table): boolean
---@field class_of fun(object: table, metatable: table?): table? the class, if the object is an instance of one
---@field parents fun(class: table): any[]
---@field slots_of? fun(instance: table, class: table): table? a table of tables that count as part of the instance
---@field marker? string a field that every instance has, if some have no metatable
---@field name? fun(class: table): any
---@field constructor_key string where a class has the function that sets an instance up
---@field factory_key? string where it has the function that makes one, unless the class itself is called

---@type fastclass.Dialect[]
local all = {
  require("support.dialects.class"),
  require("support.dialects.cocos"),
  require("support.dialects.template"),
}

local dialects = { markers = {} }
for _, dialect in ipairs(all) do
  dialects.markers[#dialects.markers + 1] = dialect.marker
end

---@param class table
---@return fastclass.Dialect?
function dialects.of(class)
  for _, dialect in ipairs(all) do
    if dialect.is_class(class) then
      return dialect
    end
  end
end

---@param object table
---@param metatable any its own
---@return table? class
---@return fastclass.Dialect? dialect
function dialects.class_of(object, metatable)
  metatable = type(metatable) == "table" and metatable or nil
  for position = 1, #all do
    local class = all[position].class_of(object, metatable)
    if class then
      return class, all[position]
    end
  end
end

return dialects
