-- Makes the single-file fastclass.lua: the public modules, and every part that they require.
-- Any Lua will do, on any system.
--
--   lua scripts/bundle.lua [OUTPUT]      prints it if there is no OUTPUT
local root = arg[0]:match("^(.-)scripts[/\\]bundle%.lua$") or "../"

---@param path string
---@return string?
local function read(path)
  local file = io.open(root .. path, "rb")
  local text = file and file:read("*a"):gsub("\r\n", "\n")
  return file and file:close() and text or nil
end

local manifest = dofile(root .. "src/manifest.lua")
local pieces = {
  "-- fastclass "
    .. manifest.version
    .. " in one file, made by scripts/bundle.lua. Edit the sources, not this.\n",
  "--[[\n" .. read("LICENSE") .. "]]\nlocal parts = {}\n",
}

local is_added = {}

---@param name string
---@param is_optional? boolean
local function add(name, is_optional)
  local path = "src/" .. name:gsub("%.", "/")
  local source = not is_added[name] and (read(path .. ".lua") or read(path .. "/init.lua"))
  assert(source or is_added[name] or is_optional, "there is no part " .. name)
  if source then
    is_added[name] = true
    pieces[#pieces + 1] = ("parts[%q] = function(require, ...)\n%s\nend\n"):format(name, source)
    for required in source:gmatch('require%("([%w_.]+)"%)') do
      add(required)
    end
  end
end

add("serve")
for _, module in ipairs(manifest.modules) do
  local part = module:match("^fastclass%.(.*)")
  add(part or "init")
  add((part or "class") .. ".dialect", true)
end
pieces[#pieces + 1] = read("scripts/build/single_file.lua")
local output = arg[1] and assert(io.open(arg[1], "wb")) or io.stdout
assert(output:write(table.concat(pieces)))
assert(output:flush())
