-- Installs the native library if it loads, and the fastclass.lua beside this file if not.
---@diagnostic disable: undefined-global
local package, pcall = GLOBAL.package, GLOBAL.pcall

---@return table
local function load_fastclass()
  package.cpath = ("%s?.so;%s?.dll;%s"):format(MODROOT, MODROOT, package.cpath or "")
  local is_native, fastclass = pcall(require, "fastclass")
  if not is_native then
    fastclass = GLOBAL.kleiloadlua(MODROOT .. "fastclass.lua")()
    package.loaded.fastclass = fastclass
  end
  return fastclass
end

local fastclass, previous = load_fastclass(), GLOBAL.Class
local installed, result = pcall(fastclass.install)
if not installed then
  print(result)
  return
end

-- Every mod's environment took its copy of Class before any mod ran.
for _, environment in ipairs(GLOBAL.ModManager.mods) do
  if environment.Class == previous then
    environment.Class = GLOBAL.Class
  end
end
print(
  ("fastclass %s adopted %d classes, with the %s engine"):format(fastclass._VERSION, result, fastclass.engine)
)
