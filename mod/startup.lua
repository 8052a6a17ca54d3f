-- Loads fastclass, puts it in the place of class.lua, and defines the console's commands. Returns the context.

---@type table, string, (fun(option: string): any)?
local GLOBAL, root, option = ...

---What the mod's files share. Each gets it as `...`.
---@class fastclass.ModContext
---@field GLOBAL table
---@field root string the mod's folder
---@field row_limit integer
---@field tracking table `fastclass.tracking`
---@field require fun(name: string): any gives an internal module of fastclass, such as "support.upvalues"
---@field safely fun(work: function, ...: any): boolean, any see `libraries.lua`
---@field histories? table<string, fastclass.History>
---@field commands table<string, function> the console's, and `report_automatically`
local context =
  { GLOBAL = GLOBAL, root = root, row_limit = option and tonumber(option("rows")) or 20, files = {} }

local started = "fastclass started from " .. root
if package.loaded[started] then
  return package.loaded[started]
end
package.loaded[started] = context

local libraries, load_file = GLOBAL.kleiloadlua(root .. "libraries.lua")(), GLOBAL.kleiloadlua
context.safely = libraries.safely

---Runs one of the mod's files, once. `require` would also find the files of other mods that have the same name.
---@param name string
---@return any
function context.load(name)
  context.files[name] = context.files[name] or libraries.give_to(load_file(root .. name .. ".lua"))(context)
  return context.files[name]
end

-- If the host has the native library, load that first. The single file below then uses it in place of its own Lua.
pcall(require, "fastclass")
local path = root .. "fastclass.lua"
local fastclass, previous = GLOBAL.kleiloadlua(path)("fastclass", path, print), GLOBAL.Class
package.loaded.fastclass = fastclass

local installed, result = pcall(fastclass.install)
if installed then
  -- Every mod's environment took its copy of Class before any mod ran.
  for _, environment in ipairs(GLOBAL.ModManager.mods) do
    if environment.Class == previous then
      environment.Class = GLOBAL.Class
    end
  end
  print(
    ("fastclass %s adopted %d classes, with the %s engine"):format(
      fastclass._VERSION,
      result,
      fastclass.engine
    )
  )
else
  print(tostring(result) .. ". The console commands work all the same.")
end

context.tracking = require("fastclass.tracking")
context.require = package.preload["fastclass " .. fastclass._VERSION]
local set_global, busy = context.require("support.globals"), context.load("busy")
context.commands = {}
for _, file in ipairs({ "leaks/commands", "profile/commands" }) do
  for name, command in pairs(context.load(file)) do
    context.commands[name] = busy.guarded(name .. "()", command)
    if name:find("^c_") then
      set_global(name, context.commands[name])
    end
  end
end
return context
