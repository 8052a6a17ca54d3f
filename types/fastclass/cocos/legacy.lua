---@meta fastclass.cocos.legacy

---@class fastclass.cocos.legacy.Class
---@field __cname string
---@field __ctype 1|2 1 if a creating function makes the instances
---@field super? table
---@field new fun(...: any): any called with a dot
---@field [any] any

local legacy = { clone = require("fastclass.cocos").clone }

---@param name string
---@param parent? table|function a class or plain table to copy, or a creating function
---@return fastclass.cocos.legacy.Class
function legacy.class(name, parent) end

---Sets the globals `class` and `clone`.
function legacy.install() end

return legacy
