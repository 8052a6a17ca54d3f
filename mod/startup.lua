-- Loads fastclass, puts it in the place of class.lua, and defines the console's commands.

---@type table, string, (fun(option: string): any)?
local GLOBAL, root, option = ...

local started = "fastclass started from " .. root
if package.loaded[started] then
  return
end
package.loaded[started] = true

-- A library on package.cpath, being first to load, serves the file below too.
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
  print(tostring(result) .. ". c_leaks(), c_census() and c_why() work all the same.")
end

local row_limit = option and tonumber(option("rows")) or 20
local commands =
  GLOBAL.kleiloadlua(root .. "commands.lua")(GLOBAL, root, require("fastclass.tracking"), row_limit)
local guard = getmetatable(GLOBAL)
for name, command in pairs(commands) do
  -- For strict.lua.
  (guard and rawget(guard, "__declared") or {})[name] = true
  rawset(GLOBAL, name, command)
end
