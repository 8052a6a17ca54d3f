-- Answers "which class is this?" for the ECS, templates and tracking.
--
-- A dialect is one library's kind of class, and has a file in this folder. It recognises a class by the fields of its
-- tables. So it works whoever made the class, and never has to load that library.
local plain = require("support.dialects.plain")
local template = require("support.dialects.template")

local real_metatable = require("support.host").real_metatable

---No function runs a metamethod of a table. Nor does any use `==` on a program's value, which for FFI data runs `__eq`.
---@class fastclass.Dialect
---@field is_class fun(value: table, metatable: table?): boolean
---@field class_of fun(object: any, metatable: table?): table? the class, if the object is an instance of one
---@field parents fun(class: table): any[]
---@field name fun(class: table): any the name that it has itself
---@field constructor_keys string[] where `methods` may have the function that sets an instance up
---@field methods? fun(class: table): table the table that has its methods, if that is not the class itself
---@field factory_key? string where a class has the function that makes an instance, unless it is called itself
---@field renew? fastclass.Renew
---@field slots_of? fun(instance: table, class: table): table? a table of tables that count as part of the instance
---@field part_of? fun(class: table): any a table that belongs to the class, but looks like an instance
---@field is_own_metatable? true whether a table that has a class as its metatable is always an instance of it

---For pools: erases a used instance, so that its constructor can run on it again. It allocates nothing, and returns
---false if the instance cannot be reused. `wipe` is the engine's function that empties a table.
---@alias fastclass.Renew fun(instance: table, class: table, wipe: fun(object: table, metatable: table): boolean): boolean

local cocos = require("support.dialects.cocos")

---`plain` takes almost anything, so it comes last.
---@type fastclass.Dialect[]
local ALL = {
  require("support.dialects.class"),
  cocos,
  template,
  require("support.dialects.middleclass"),
  require("support.dialects.moonscript"),
  plain,
}

local dialects = { plain = plain, is_script = template.is_script }

---@param value any
---@return table?
local function metatable_of(value)
  local metatable = real_metatable(value)
  return type(metatable) == "table" and metatable or nil
end

---@param value any
---@return fastclass.Dialect? dialect nil unless the value is a class
function dialects.of(value)
  if type(value) ~= "table" then
    return nil
  end
  local metatable = metatable_of(value)
  for position = 1, #ALL do
    if ALL[position].is_class(value, metatable) then
      return ALL[position]
    end
  end
end

---A table of methods shows that it is a class only in its instances, as in `setmetatable({}, { __index = Bullet })`.
---This is for a value that the program says is a class.
---@param value any
---@return fastclass.Dialect? dialect nil if it cannot be one
function dialects.of_claimed(value)
  local dialect = dialects.of(value)
  if not dialect and type(value) == "table" and not template.is_script(value) then
    return plain.may_be_class(value, metatable_of(value)) and plain or nil
  end
  return dialect
end

---@param object table|userdata
---@return table? class nil for a class, and for plain data
---@return fastclass.Dialect? dialect
function dialects.class_of(object)
  if type(object) == "userdata" then
    return cocos.class_of(object), cocos
  end
  local metatable = metatable_of(object)
  for position = 1, #ALL do
    local dialect = ALL[position]
    local class = dialect.class_of(object, metatable)
    -- Classes have metatables too.
    if class and not (dialect == plain and dialects.of(object)) then
      return class, dialect
    end
  end
end

---A quick test that is true of most data, and of no class, script or instance with a metatable.
---@param value table
---@return boolean
function dialects.is_plain_data(value)
  return not (real_metatable(value) or value.__index or value.new or value.Properties)
end

---@param dialect fastclass.Dialect
---@param class table
---@return table
function dialects.methods_of(dialect, class)
  return dialect.methods and dialect.methods(class) or class
end

return dialects
