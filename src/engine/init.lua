-- The interface to the hot paths, and the choice of the engine behind it.
--
-- `lua` is plain Lua and runs anywhere. `direct` is Rust that reads the tables of stock Lua in place, and
-- hands anything unusual to the functions of `lua`.
local host = require("support.host")

---@class fastclass.Engine
---@field name "direct"|"lua"
---@field index fun(object: table, key: any): any the `__index` of classes with props
---@field newindex fun(object: table, key: any, value: any) their `__newindex`
---@field new_is_a fun(): (fun(value: any, class: any): boolean) makes an `is_a`, a different function each time
---@field copy_twice fun(source: table): table, table two shallow copies of what `pairs` lists
---@field new_table fun(fields: integer): table an empty table, with that capacity if the engine can give it
---@field wipe fun(object: table, metatable: table?): boolean empties a table, if that is its metatable
---@field presizing? fastclass.Presizing only `direct` has it

---Empty unless FASTCLASS_ENGINE allows `direct` and the VM has passed the self-check.
---@type table<string, function>
local native = ...
local has_direct = native.new_index ~= nil

local requested = host.getenv and host.getenv("FASTCLASS_ENGINE") or ""
if requested == "direct" and not has_direct then
  error('FASTCLASS_ENGINE: "direct" cannot run here; the choices are: lua', 0)
elseif not (requested == "" or requested == "direct" or requested == "lua") then
  error('FASTCLASS_ENGINE: "' .. requested .. '" is not an engine; the choices are: direct, lua', 0)
end

return has_direct and require("engine.direct")(native) or require("engine.lua")
