---@meta fastclass.template

---What a level says about one instance. Text is read as the type of the default that it replaces.
---@class fastclass.template.Options
---@field id? any
---@field archetype? string
---@field Properties? table
---@field PropertiesInstance? table

local template = {}

---Makes an instance with its own Properties and PropertiesInstance, then calls `OnSpawn` and `OnInit`.
---@generic Script: table
---@param script Script
---@param options? fastclass.template.Options
---@return Script instance
---@return string[] skipped the paths of unknown keys, sorted
function template.spawn(script, options) end

---Names a set of Properties for instances of the script to share.
---@param script table
---@param name string
---@param overrides? table
---@return table Properties
---@return string[] skipped the paths of unknown keys, sorted
function template.archetype(script, name, overrides) end

---Calls `OnShutDown` and `OnDestroy`, the first time only.
---@param instance table
function template.destroy(instance) end

return template
