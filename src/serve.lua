-- Gives the part behind a public module. Of all the copies of one version in a state, native or not,
-- the first to load serves the others too, so that there is one registry and one Class.
local host = require("support.host")
local manifest = require("manifest")

local key, preload = "fastclass " .. manifest.version, host.package.preload or {}

---@param part string
---@return table
return function(part)
  local first = preload[key] or require
  local module = first(part)
  preload[key] = first
  return module
end
