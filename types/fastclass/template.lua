---@meta fastclass.template

---What a level says about one instance. Text is read as the type of the default that it replaces.
---@class fastclass.template.Options
---@field id? any
---@field archetype? string
---@field Properties? table
---@field PropertiesInstance? table
---@field server? boolean whether `OnInit` and `OnShutDown` come from the script's `Server` table
---@field client? boolean likewise for `Client`

---@class fastclass.template
local template = {}

---Runs a file that returns its script, or defines it as a global named after the file.
---Loading it again updates the same table.
---@param path string
---@return table script
function template.load(path) end

---Lays overrides over a live instance, all or none, then calls `OnPropertyChange`.
---@param instance table
---@param edits { Properties?: table, PropertiesInstance?: table }
---@return string[] skipped the paths of unknown keys, sorted
function template.edit(instance, edits) end

---Calls `OnReset`.
---@param instance table
---@param ... any for `OnReset`
function template.reset(instance, ...) end

---Makes an instance with its own Properties and PropertiesInstance, then calls `OnSpawn` and `OnInit`.
---@generic Script: table
---@param script Script
---@param options? fastclass.template.Options
---@return Script instance
---@return string[] skipped the paths of unknown keys, sorted
---@overload fun(name: string, options?: fastclass.template.Options): any, string[]
function template.spawn(script, options) end

---Names a set of overrides, which `spawn` lays over the script's Properties before a level's.
---@param script table|string
---@param name string
---@param overrides? table
---@return table Properties a copy of what an instance would get now
---@return string[] skipped the paths of unknown keys, sorted
function template.archetype(script, name, overrides) end

---Calls `OnShutDown` and `OnDestroy`, the first time only. An entity of a world is removed from it.
---@param instance table
function template.destroy(instance) end

return template
