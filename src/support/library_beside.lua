-- Loads the native library that lies beside the single file, if there is one. The library is then the first
-- copy of fastclass in the state, so `require` gives the library's modules.
local host = require("support.host")
local output = require("support.output")
local version = require("version")

---The rock makes this true. Lua finds a rock's single file before any library, even one that was installed later.
local IS_FROM_ROCK = false

---@param path string
---@return file*?
local function open_file(path)
  -- Don't Starve's io.open raises an error for a path that it does not allow.
  local opened, file = pcall(host.open_file, path, "rb")
  return opened and file or nil
end

---Loading a library of another version would register its submodules, so this looks for the version in its bytes.
---@return string? path
local function find_on_cpath()
  local package = rawget(host.globals, "package")
  local cpath = type(package) == "table" and rawget(package, "cpath")
  for pattern in (type(cpath) == "string" and cpath or ""):gmatch("[^;]+") do
    local path = pattern:gsub("%?", "fastclass")
    local file = open_file(path)
    if file then
      local bytes = file:read("*a") or ""
      file:close()
      if bytes:find(('local VERSION, sources = "%s"'):format(version), 1, true) then
        return path
      end
    end
  end
end

---@param given_path any what `require` passed as the single file's path
---@return string? path of the library, if that file exists
local function find_library(given_path)
  if not (host.open_file and host.has("pcall")) then
    return nil
  end
  local own_path = type(given_path) == "string" and given_path:find("%.lua$") and given_path
  if not own_path and debug.getinfo then
    own_path = debug.getinfo(1, "S").source:match("^@(.*)")
  end
  local path = own_path
    and (own_path:match("^.*[/\\]") or "./")
      .. (host.path_syntax:find("^\\") and "fastclass.dll" or "fastclass.so")
  local file = path and open_file(path)
  if path and file then
    file:close()
    return path
  end
  return IS_FROM_ROCK and find_on_cpath() or nil
end

---@param path string
local function load_library(path)
  local open, problem = host.load_library(path, "luaopen_fastclass")
  if not open then
    error(problem, 0)
  end
  local its_version = open()._VERSION
  if its_version ~= version then
    error(("it is version %s, and this file is %s"):format(its_version, version), 0)
  end
end

---@param given_path any
---@param given_print any if it is a function, it is told why a library does not load
return function(given_path, given_print)
  local path = find_library(given_path)
  if not path then
    return
  end
  local succeeded, problem = pcall(load_library, path)
  if not succeeded then
    local say = type(given_print) == "function" and given_print or output.warn
    say(("fastclass goes on in Lua, as it cannot use %s: %s"):format(path, tostring(problem)))
  end
end
