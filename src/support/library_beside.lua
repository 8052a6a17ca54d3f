-- Loads the native library that lies beside the single file, if there is one. The library is then the first
-- copy of fastclass in the state, so `require` gives the library's modules.
local host = require("support.host")
local output = require("support.output")
local version = require("version")

---@param given_path any what `require` passed as the single file's path
---@return string? path of the library, if that file exists
local function find_library(given_path)
  local own_path = type(given_path) == "string" and given_path:find("%.lua$") and given_path
  if not own_path and debug.getinfo then
    own_path = debug.getinfo(1, "S").source:match("^@(.*)")
  end
  if not (own_path and host.open_file and host.has("pcall")) then
    return nil
  end
  local is_windows = host.path_syntax:find("^\\")
  local path = (own_path:match("^.*[/\\]") or "./") .. (is_windows and "fastclass.dll" or "fastclass.so")
  -- The game's io.open raises for paths that it does not allow.
  local opened, file = pcall(host.open_file, path, "rb")
  if opened and file then
    file:close()
    return path
  end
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
