---@meta fastclass.cocos.quick

---@class fastclass.cocos.quick
local quick = { clone = require("fastclass.cocos").clone, iskindof = require("fastclass.cocos").iskindof }

---@param name string
---@param parent? table|function a class or plain table to look members up in, or a creating function
---@return table
function quick.class(name, parent) end

---Sets the globals `class`, `iskindof` and `clone`.
function quick.install() end

return quick
