-- Writes a key as it starts a path in a message: `name`, `[7]` or `["a b"]`.
local subscript = require("support.subscript")

---@param key any
---@return string
return function(key)
  return (subscript(key):gsub("^%.", ""))
end
