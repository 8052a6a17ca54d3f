---@meta fastclass.cocos

---Describe your own classes as `---@class Hero: fastclass.cocos.Class`.
---@class fastclass.cocos.Class: fastclass.Component
---@field __cname string
---@field super any the first parent that is a Lua table
---@field new fun(...: any): any called with a dot
---@field create fun(self: any, ...: any): any
---@field class any an instance's class

---@class fastclass.cocos
local cocos = {}

---@param name string
---@param ... table|function parents: classes, plain tables, and at most one native class or creating function
---@return table
function cocos.class(name, ...) end

---Whether the object's class, or any ancestor of it, has that name.
---@param object any
---@param name string
---@return boolean
function cocos.iskindof(object, name) end

---Has a table, or the peer of a tolua++ userdata, look up what it lacks in `index`.
---@param object table|userdata
---@param index table|function
function cocos.setmetatableindex(object, index) end

---A deep copy. Cycles and shared tables keep their shape, and metatables are shared.
---@generic T
---@param value T
---@return T
function cocos.clone(value) end

---Sets the globals `class`, `iskindof`, `setmetatableindex` and `clone`.
function cocos.install() end

return cocos
