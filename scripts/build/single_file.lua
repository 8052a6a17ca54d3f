-- The end of the single file: its loader. scripts/bundle.lua puts the table `parts` before it.
-- luacheck: read globals parts
local loaded = {}

---@param name string
---@return any
local function require_part(name)
  if loaded[name] == nil and parts[name] then
    loaded[name] = parts[name](require_part, {})
  end
  return loaded[name]
end

local serve, modules = require_part("serve"), require_part("manifest").modules
local preload = require_part("support.host").package.preload or {}
for position = 2, #modules do
  preload[modules[position]] = function()
    return serve(modules[position]:match("%.(.*)"))
  end
end
return serve("init")
