---@meta fastclass.ecs

---@class fastclass.ecs.Entity
---@field id any
---@field world fastclass.ecs.World false once the entity has been removed
local Entity = {}

---An entity from a template, which also has its script's members.
---@class fastclass.ecs.ScriptedEntity: fastclass.ecs.Entity
---@field [any] any

---Constructs a component, attaches it and calls its `Awake`.
---@generic Component: table
---@param Type Component the class itself
---@param ... any for its constructor
---@return Component
function Entity:AddComponent(Type, ...) end

---Attaches a constructed component, after detaching any of its type.
---@generic T: table
---@param component T
---@return T
function Entity:SetComponent(component) end

---Removes the entity at the end of the frame.
function Entity:Destroy() end

---The first component of exactly that class.
---@generic Component: table
---@param Type Component
---@return Component component nil if it has none
function Entity:GetComponent(Type) end

---The components of that class and of its subclasses, in the order added.
---@generic Component: table
---@param Type Component
---@return Component[]
function Entity:GetComponents(Type) end

---Detaches the component, and calls its `OnDetach`, and its `Reset` if the class has a `pool_limit`.
---@param component table|userdata or its class, for the first of exactly that class
function Entity:RemoveComponent(component) end

---@return boolean is_valid false from the start of the entity's removal
function Entity:IsValid() end

---What `AddSystem` returns, for `RemoveSystem`.
---@class fastclass.ecs.System

---The types that an entity must have, which are passed on.
---@class fastclass.ecs.Filter
---@field [integer] table
---@field without? table[] it must have none of these
---@field any? table[] it must have one of these

---@class fastclass.ecs.Query
local Query = {}

---@return fun(): fastclass.ecs.ScriptedEntity, any, any, any, any, ... iterator of each entity and its components
function Query:Each() end

---@return integer
function Query:Count() end

---@return fastclass.ecs.Entity? entity the one that `Each` would give first
---@return any ... its components
function Query:First() end

---Calls back for each entity that matches now, and for each that comes to match.
---@param callback fun(entity: fastclass.ecs.ScriptedEntity, ...: any) also gets the filter's components
---@return fastclass.ecs.Query self
function Query:OnAdded(callback) end

---@param callback fun(entity: fastclass.ecs.ScriptedEntity, ...: any) also gets the filter's components
---@return fastclass.ecs.Query self
function Query:OnRemoved(callback) end

---@param less? fun(a: fastclass.ecs.ScriptedEntity, b: fastclass.ecs.ScriptedEntity): any
---@return fastclass.ecs.Query self
function Query:SortBy(less) end

---@class fastclass.ecs.World
local World = {}

---With a script or options, the entity is also an instance of a template, and the unknown keys' paths follow.
---@return fastclass.ecs.Entity
---@overload fun(self: fastclass.ecs.World, script: table|string, options?: fastclass.template.Options): fastclass.ecs.ScriptedEntity, string[]
---@overload fun(self: fastclass.ecs.World, script: nil, options: fastclass.template.Options): fastclass.ecs.Entity, string[]
function World:CreateEntity() end

---Makes an entity of components that are already constructed. Nothing sees it half built.
---@param ... table|userdata
---@return fastclass.ecs.Entity
function World:Spawn(...) end

---Makes new ids come after `highest`, so that a level or a save can use those up to it.
---@param highest integer
function World:ReserveIds(highest) end

---@return integer id what a save must give to `ReserveIds`
function World:LastId() end

---@param id any
---@return fastclass.ecs.ScriptedEntity?
function World:GetEntity(id) end

---Destroys the entity if it is from a template, then detaches its components, last first. Removing twice is harmless.
---@param entity fastclass.ecs.Entity|false
function World:RemoveEntity(entity) end

---@return fastclass.ecs.ScriptedEntity[] entities in the order of creation
function World:Entities() end

---@param entity fastclass.ecs.Entity
---@return any[] components in the order added
function World:Components(entity) end

---Removes every entity, the newest first, and keeps the systems and queries.
function World:Clear() end

---@param filter fastclass.ecs.Filter
---@return fastclass.ecs.Query
function World:Query(filter) end

---@param query fastclass.ecs.Query
function World:RemoveQuery(query) end

---@generic A, B, C, D
---@param selector { [1]: A?, [2]: B?, [3]: C?, [4]: D?, without: table[]?, any: table[]? }|fastclass.ecs.Query|nil
---@param action fun(dt: any, a: A, b: B, c: C, d: D, ...: any) called for each entity that matches, or without a filter once
---@param phase? string "update" unless given
---@return fastclass.ecs.System
function World:AddSystem(selector, action, phase) end

---@param system fastclass.ecs.System
function World:PauseSystem(system) end

---@param system fastclass.ecs.System
function World:ResumeSystem(system) end

---@param system fastclass.ecs.System
function World:RemoveSystem(system) end

---Calls each component's `Update`, then the systems of the phase "update".
---@param dt number
function World:Update(dt) end

---Calls the systems of one phase, with these arguments in place of `dt`.
---@param phase string
---@param ... any
function World:Run(phase, ...) end

---Calls `action(...)` at the end of the current frame, or of the next if none is running.
---@param action function
---@param ... any
function World:Defer(action, ...) end

---Collects garbage, and begins to measure each system.
function World:StartProfile() end

---@return { system?: fastclass.ecs.System, phase: string, source: string, runs: integer, milliseconds: number, kilobytes: number }[] rows the slowest first
function World:StopProfile() end

---@class fastclass.ecs
local ecs = {}

---@return fastclass.ecs.World
function ecs.World() end

return ecs
