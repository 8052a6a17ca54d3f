-- Writing messages for the user.
local host = require("support.host")

local output = {}

---Looks up `print` at each call, since games replace it with one that writes their log.
---@param text string
function output.print(text)
  local print = rawget(host.globals, "print")
  if type(print) == "function" then
    print(text)
  end
end

---@param text string
function output.warn(text)
  if host.stderr then
    host.stderr:write(text, "\n")
  else
    output.print(text)
  end
end

return output
