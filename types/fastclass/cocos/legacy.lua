---@meta fastclass.cocos.legacy

---@class fastclass.cocos.legacy.Class: fastclass.Component
---@field __cname string
---@field __ctype 1|2 1 if a creating function makes the instances
---@field super any
---@field new fun(...: any): any called with a dot

---@class fastclass.cocos.legacy
local legacy = { clone = require("fastclass.cocos").clone }

---@param name string
---@param parent? table|function a class or plain table to copy, or a creating function
---@return table
function legacy.class(name, parent) end

---Sets the globals `class` and `clone`.
function legacy.install() end

return legacy
