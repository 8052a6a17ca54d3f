-- Picks the engine that runs the hot paths.
local lua_engine = require("fastclass.engine.lua")

---What the native library offers on this VM. It is empty in the single-file build.
---@class fastclass.Native
---@field requested string? the value of FASTCLASS_ENGINE
---@field caller? fun(constructor?: any): fastclass.Origin see origin.lua
---@field direct? fun(fallback: fastclass.Engine): fastclass.Engine
---@field api? fun(fallback: fastclass.Engine): fastclass.Engine
local native = require("fastclass.native")

---@type string[]
local choices = {}
for _, name in ipairs({ "direct", "api" }) do
  choices[#choices + 1] = native[name] and name or nil
end
choices[#choices + 1] = "lua"

local os = rawget(_G, "os")
local name = native.requested or (os and os.getenv and os.getenv("FASTCLASS_ENGINE")) or ""
if name == "" then
  name = choices[1]
end

if name == "lua" then
  return lua_engine
elseif (name == "direct" or name == "api") and native[name] then
  local engine = native[name](lua_engine)
  engine.name, engine.specialize = name, require("fastclass.engine.templates")(engine)
  return engine
end

local problem = (name == "direct" or name == "api") and "cannot run here" or "is not an engine"
error(
  ('FASTCLASS_ENGINE: "%s" %s; the choices are: %s'):format(name, problem, table.concat(choices, ", ")),
  0
)
