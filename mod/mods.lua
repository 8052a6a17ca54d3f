-- Finds the mod that a piece of code or a prefab belongs to.
--
-- The game names each chunk after its file, so a mod's code has the mod's folder in its source. A mod is known by its
-- environment, which is an item of `ModManager.mods`.

---@type fastclass.ModContext
local context = ...
local GLOBAL, console = context.GLOBAL, context.load("console")
local shortened, upvalues = context.require("support.shortened"), context.require("support.upvalues")
local load_file = GLOBAL.kleiloadlua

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
---@return table? environment
local function environment_of(code)
  if getfenv then
    return getfenv(code)
  end
  return select(2, upvalues.find(code, "_ENV"))
end

---Code that a mod has compiled from a string has no file. It is placed in the mod whose environment it has.
---@param code function
---@return string place its file and first line
function mods.place_of(code)
  local info = debug.getinfo(code, "S")
  -- For such code, `source` is the whole text. We need only the start of its first line.
  local file = info.source:sub(1, 256):match("^[@=]?([^\r\n]*)")
  local is_file = #file >= #info.source - 1 and file:find("%.lua$")
  local compiler = not is_file and mods.of_environment(environment_of(code))
  if compiler then
    file = compiler.MODROOT .. "(code from a string)"
  elseif #file > 200 then
    file = shortened(file, 40) .. "..."
  end
  return ("%s:%d"):format(file, info.linedefined)
end

---@param place string
---@return string? file its path in a mod's folder, if `require` can find it there
function mods.required_file(place)
  local _, file = mods.of_source(place)
  return file and file:find("^scripts/") and file or nil
end

---`require` loads a file once, from one of the mods that ship it, and all of them then use that copy.
---@param place string in a mod
---@return table[] mods all that ship its file
function mods.shipping(place)
  local loader, file, list = mods.of_source(place), mods.required_file(place), {}
  for _, mod in ipairs(mods.others()) do
    local exists = rawget(GLOBAL, "kleifileexists")
    list[#list + 1] = (mod == loader or file and exists and exists(mod.MODROOT .. file)) and mod or nil
  end
  return list
end

---A mod that ships a file of the same path as one of the game's replaces that whole file. The game's scripts are in an
---archive, so we look for its file as its `require` does. That compiles the file, and does not run it.
---@param place? string
---@return string remark empty unless the place is in such a copy
function mods.remark_on_copy(place)
  local file = place and mods.required_file(place)
  local is_copy = file and type((select(2, pcall(load_file, file)))) == "function"
  return is_copy and ", in its copy of the game's " .. file or ""
end

---A prefab belongs to the mod that registered it, whoever has wrapped its function since.
---@param prefab any
---@return table? mod
---@return string? place the file and line of the prefab's function, or the mod's folder if that is elsewhere
function mods.of_prefab(prefab)
  local definition, owner = (rawget(GLOBAL, "Prefabs") or {})[prefab], nil
  if type(definition) ~= "table" or type(definition.fn) ~= "function" then
    return nil
  end
  for _, mod in ipairs(mods.others()) do
    owner = rawequal((rawget(mod, "Prefabs") or {})[prefab], definition) and mod or owner
  end
  local place = mods.place_of(definition.fn)
  return owner, mods.of_source(place) == owner and place or owner and owner.MODROOT
end

---@param mod table
---@return string title such as `mod "Night Lanterns"`
function mods.title(mod)
  local info = rawget(mod, "modinfo")
  return ('mod "%s"'):format(
    console.text(type(info) == "table" and rawget(info, "name") or rawget(mod, "modname"))
  )
end

---@param owners table[] one mod, or several that share a file
---@return string titles each with its folder, which for a mod from the workshop has its id
function mods.titles_with_folders(owners)
  local titles = {}
  for position, mod in ipairs(owners) do
    titles[position] = ("%s (%s)"):format(
      mods.title(mod),
      console.text(mod.MODROOT:match("([^/\\]*)[/\\]*$"))
    )
  end
  return (titles[2] and "one of " or "") .. table.concat(titles, ", ")
end

return mods
