---@meta fastclass.ecs

---@class fastclass.ecs.Entity
---@field id any
---@field world fastclass.ecs.World false once the entity has been removed
---@field [any] any
local Entity = {}

---Makes a component, or takes one from the pool, attaches it and calls its `Awake`.
---@generic Component: table
---@param Type Component the class itself
---@param ... any for its constructor
---@return Component
function Entity:AddComponent(Type, ...) end

---The first component of exactly that class.
---@generic Component: table
---@param Type Component
---@return Component?
function Entity:GetComponent(Type) end

---The components of that class and of its subclasses, in the order added.
---@generic Component: table
---@param Type Component
---@return Component[]
function Entity:GetComponents(Type) end

---Detaches the component, and calls its `OnDetach` and `Reset`.
---@param component table|userdata
function Entity:RemoveComponent(component) end

---@return boolean is_valid false from the start of the entity's removal
function Entity:IsValid() end

---What `AddSystem` returns, for `RemoveSystem`.
---@class fastclass.ecs.System

---@class fastclass.ecs.World
local World = {}

---@return fastclass.ecs.Entity
function World:CreateEntity() end

---An entity that is also an instance of a template.
---@param script table
---@param options? fastclass.template.Options
---@return fastclass.ecs.Entity entity
---@return string[] skipped the paths of unknown keys, sorted
function World:CreateEntity(script, options) end

---@param id any
---@return fastclass.ecs.Entity?
function World:GetEntity(id) end

---Destroys the entity if it is from a template, then detaches its components, last first.
---@param entity fastclass.ecs.Entity
function World:RemoveEntity(entity) end

---@param types table[] component classes
---@param action fun(dt: any, ...: any) called with the first component of each type, for each entity that has all
---@param phase? string "update" unless given
---@return fastclass.ecs.System
function World:AddSystem(types, action, phase) end

---@param system fastclass.ecs.System
function World:RemoveSystem(system) end

---Calls each component's `Update`, then the systems of the phase "update".
---@param dt number
function World:Update(dt) end

---Calls the systems of one phase, with `argument` in place of `dt`.
---@param phase string
---@param argument? any
function World:Run(phase, argument) end

local ecs = {}

---@return fastclass.ecs.World
function ecs.World() end

return ecs
