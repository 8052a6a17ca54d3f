-- Lua's library as it was when this mod loaded, which is before any other mod.
--
-- Mods replace functions such as `debug.getinfo` and `print`, and the game's sandbox empties `string` for a while. So
-- the mod's files run with these copies as their globals.

local function copy_of(library)
  local copy = {}
  for name, value in pairs(library) do
    copy[name] = value
  end
  return copy
end

local globals = { package = package, unpack = rawget(_G, "unpack") or rawget(table, "unpack") }
for name in
  (
    "error getfenv getmetatable ipairs next pairs pcall print rawequal rawget rawset select setmetatable "
    .. "collectgarbage tonumber tostring type"
  ):gmatch("%S+")
do
  globals[name] = rawget(_G, name)
end
for name in ("coroutine debug math os string table"):gmatch("%S+") do
  globals[name] = copy_of(rawget(_G, name))
end

local pcall, setfenv, setupvalue = pcall, _VERSION == "Lua 5.1" and rawget(_G, "setfenv"), debug.setupvalue
local of_strings = getmetatable("")
-- The game's code that we call may need methods that were added later.
local string_methods = setmetatable(copy_of(string), { __index = string })

local libraries = {}

---@param chunk function one of the mod's files
---@return function chunk
function libraries.give_to(chunk)
  if setfenv then
    setfenv(chunk, globals)
  else
    setupvalue(chunk, 1, globals)
  end
  return chunk
end

---Whenever the game or the console calls the mod, its work goes through here. No error gets out, and methods such as
---`text:find()` are those of our copy.
---@param work function
---@param ... any
---@return boolean succeeded
---@return any result or the error
function libraries.safely(work, ...)
  local theirs = of_strings.__index
  of_strings.__index = string_methods
  local succeeded, result = pcall(work, ...)
  of_strings.__index = theirs
  return succeeded, result
end

return libraries
