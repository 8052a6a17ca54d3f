-- Finds the mod that a piece of code belongs to, for both the leak finder and the profiler.
--
-- The game names each chunk after its file, so a mod's code has the mod's folder in its source. A mod is known by its
-- environment, which is an item of `ModManager.mods`.

---@type fastclass.ModContext
local context = ...
local GLOBAL, shortened = context.GLOBAL, context.require("support.shortened")

local mods = {}

---@param path string
---@return string
local function normal(path)
  return (path:gsub("\\", "/"):lower())
end

---@return table[] environments of all mods but this one
function mods.others()
  local list = {}
  for _, mod in ipairs(GLOBAL.ModManager.mods) do
    local root = rawget(mod, "MODROOT")
    list[#list + 1] = type(root) == "string" and root ~= context.root and mod or nil
  end
  return list
end

---@param source string a chunk's name, or a file and line
---@return table? mod nil for the game's code, and for our own
---@return string? file its path inside the mod's folder
function mods.of_source(source)
  -- The name of a chunk that was loaded from a string is its text, which may mention any path.
  local path = #source < 1000 and not source:find("\n") and normal(source) or ""
  for _, mod in ipairs(mods.others()) do
    local _, last = path:find(normal(mod.MODROOT), 1, true)
    if last then
      return mod, (source:sub(last + 1):gsub("\\", "/"):gsub(":%d+$", ""))
    end
  end
end

---@return fun(source: string): table? mod_of `mods.of_source`, quicker for many sources
function mods.lookup()
  local known = {}
  return function(source)
    if known[source] == nil then
      known[source] = mods.of_source(source) or false
    end
    return known[source] or nil
  end
end

---@param value any
---@return table? mod if the value is another mod's environment
function mods.of_environment(value)
  if type(value) == "table" and rawget(value, "MODROOT") then
    for _, mod in ipairs(mods.others()) do
      if rawequal(mod, value) then
        return mod
      end
    end
  end
end

local own_source = debug.getinfo(1, "S").source:gsub("mods%.lua$", "")

---@param source string a chunk's name
---@return boolean is_own whether it is a file of this mod
function mods.is_own(source)
  return source:sub(1, #own_source) == own_source or source:find("^=fastclass%.") ~= nil
end

---@param code function
---@return string place its file and first line
function mods.place_of(code)
  local info = debug.getinfo(code, "S")
  -- For code that was loaded from a string, `source` is the whole text. We need only the start of its first line.
  local file = info.source:sub(1, 256):match("^[@=]?([^\r\n]*)")
  return ("%s:%d"):format(#file > 200 and shortened(file, 40) .. "..." or file, info.linedefined)
end

---@param prefab any
---@return table? mod the mod that defines the prefab
---@return string? place the file and line of the prefab's function
function mods.of_prefab(prefab)
  local definition = (rawget(GLOBAL, "Prefabs") or {})[prefab]
  if type(definition) ~= "table" or type(definition.fn) ~= "function" then
    return nil
  end
  local place = mods.place_of(definition.fn)
  local owner = mods.of_source(place)
  -- A mod may also make its prefab with one of the game's helpers.
  for _, mod in ipairs(owner and {} or mods.others()) do
    owner = rawequal((rawget(mod, "Prefabs") or {})[prefab], definition) and mod or owner
  end
  return owner, place
end

---@param mod table
---@return string title such as `mod "Night Lanterns"`
function mods.title(mod)
  local info = rawget(mod, "modinfo")
  local name = type(info) == "table" and rawget(info, "name") or rawget(mod, "modname")
  return ('mod "%s"'):format((tostring(name):gsub("%c", " ")))
end

return mods
