---@meta fastclass

---Called after each write to a prop, also when the value is unchanged.
---@alias fastclass.Setter fun(self: any, new: any, old: any)

---What `fastclass.ecs` gives a component, and reads from it.
---@class fastclass.Component
---@field entity fastclass.ecs.Entity set once the constructor has run, and false after removal
---@field unique? boolean if true, adding the type again returns the first component
---@field multiple? boolean if true, an entity may have several of the type
---@field pool_limit? integer how many removed components each world keeps for reuse
---@field native_twin? any

---Describe your own classes as `---@class Health: fastclass.Class`, and their members are checked.
---@class fastclass.Class: fastclass.Component
---@field _base? any
---@field _ctor fun(self: any, ...: any)
---@field is_instance fun(value: any): boolean called with a dot
---@overload fun(...: any): any
local Class = {}

---Whether this is an instance of `class`, or of a class that descends from it.
---@param class table?
---@return boolean
function Class:is_a(class) end

---@return boolean
function Class:is_class() end

---Calling the module is calling `Class`.
---@class fastclass
---@field engine "direct"|"lua"
---@field _VERSION string
---@field ClassRegistry table<table, table> each class, with a copy of what it inherited
---@overload fun(base?: table|function, constructor?: function, props?: table<any, fastclass.Setter>): table
local fastclass = {}

---@param base? table|function a class to inherit from, or the constructor if there is no base
---@param constructor? function
---@param props? table<any, fastclass.Setter> fields whose writes call a setter
---@return table
function fastclass.Class(base, constructor, props) end

---Makes a write that changes the field an error. The object's class must have props.
---@param object table
---@param key any
function fastclass.makereadonly(object, key) end

---Makes a field of one object a prop, or replaces its setter. The object's class must have props.
---@param object table
---@param key any
---@param setter fastclass.Setter
function fastclass.addsetter(object, key, setter) end

---Makes a prop of one object a plain field.
---@param object table
---@param key any
function fastclass.removesetter(object, key) end

---Drops a class from `ClassRegistry`.
---@param class table
function fastclass.ReloadedClass(class) end

---Call it every frame: while tracking is on, it prints the largest counts now and then.
function fastclass.HandleClassInstanceTracking() end

---Sets the globals of class.lua, taking over from it if it has run.
---@param options? { generation?: "current"|"older" }
---@return integer adopted how many existing classes were upgraded
function fastclass.install(options) end

return fastclass
