-- Prints the single-file fastclass.lua: the Lua parts that src/modules.rs embeds, with no native ones.

---@param path string
---@return string
local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

io.write(
  "-- fastclass in one file, made by `make mod`. Edit the sources, not this.\n--[[\n",
  read("LICENSE"),
  "]]\n"
)
io.write("local parts = {}\n")
for name, path in read("src/modules.rs"):gmatch('"([%w_.]+)" => "([%w_/.]+)"') do
  io.write(("parts[%q] = function(require)\n%s\nend\n"):format(name, read("src/lua/fastclass/" .. path)))
end

io.write([[
local loaded = { ["fastclass.native"] = {} }
local function require_part(name)
  if loaded[name] == nil and parts[name] then
    loaded[name] = parts[name](require_part)
  end
  return loaded[name]
end

-- A second copy of this file gives way to the first, so that there is one registry and one Class.
local package = rawget(_G, "package")
local preload = package and package.preload or {}
if preload["fastclass.parts"] then
  return preload["fastclass.parts"]("fastclass")
end
local fastclass = require_part("fastclass")
preload["fastclass.parts"] = require_part
]])
for name in read("src/lib.rs"):gmatch('=> "(fastclass%.[%w_.]+)"') do
  io.write(("preload[%q] = require_part\n"):format(name))
end
io.write("return fastclass\n")
