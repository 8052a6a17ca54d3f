-- Sets a global, also under the game's strict.lua, which raises an error for any global that it has not seen declared.
local host = require("support.host")

---@param name string
---@param value any
return function(name, value)
  local guard = getmetatable(host.globals)
  local declared = type(guard) == "table" and rawget(guard, "__declared")
  if type(declared) == "table" then
    declared[name] = true
  end
  rawset(host.globals, name, value)
end
