-- The end of the single file: its loader. scripts/bundle.lua puts the table `parts` before it.
-- luacheck: read globals parts

-- `require` passes the first, and from Lua 5.2 on the second. The mod passes all three.
local module_name, given_path, given_print = ...

local loaded = {}

---@param name string
---@return any
local function require_part(name)
  if loaded[name] == nil and parts[name] then
    loaded[name] = parts[name](require_part, {})
  end
  return loaded[name]
end

local host, manifest = require_part("support.host"), require_part("manifest")
local preload = host.package.preload or {}

---@return string? path of the native library beside this file, if there is one
local function find_library()
  local info = host.debug.getinfo and host.debug.getinfo(1, "S")
  local own = type(given_path) == "string" and given_path:find("%.lua$") and given_path
    or info and info.source:match("^@(.*)")
  if not (own and host.open_file and host.has("pcall")) then
    return nil
  end
  local path = (own:match("^.*[/\\]") or "./") .. (host.path_syntax:find("^\\") and "fastclass.dll" or "fastclass.so")
  -- The game's io.open raises for paths that it does not allow.
  local opened, file = host.pcall(host.open_file, path, "rb")
  return opened and file and file:close() and path or nil
end

---Once it has loaded, the library serves this file's callers too.
---@param path string
---@return string? problem
local function load_library(path)
  local open, problem = host.load_library(path, "luaopen_fastclass")
  if not open then
    return problem
  end
  local version = open()._VERSION
  return version ~= manifest.version and ("it is version %s, and this file is %s"):format(version, manifest.version) or nil
end

local library = not preload["fastclass " .. manifest.version] and find_library()
local problem = library and host.select(2, host.pcall(load_library, library))
if problem then
  local say = type(given_print) == "function" and given_print or host.warn
  say(("fastclass goes on in Lua, as it cannot use %s: %s"):format(library, host.tostring(problem)))
end

local serve = require_part("serve")
local prefix = type(module_name) == "string" and module_name or "fastclass"
for position = 2, #manifest.modules do
  local name = manifest.modules[position]
  local part = name:match("%.(.*)")
  local function open()
    return serve(part)
  end
  preload[name] = preload[name] or open
  preload[prefix .. "." .. part] = open
  if prefix:find("/") then
    preload[prefix .. "/" .. part:gsub("%.", "/")] = open
  end
end
return serve("init")
