-- Reads a source file. In LÖVE a game's files may be inside its archive, where only `love.filesystem` finds them.
local host = require("support.host")

---@param path string
---@return string?
local function read_in_love(path)
  local love = rawget(host.globals, "love")
  local filesystem = type(love) == "table" and rawget(love, "filesystem")
  -- love.filesystem refuses a path that has "." as a folder.
  return type(filesystem) == "table" and filesystem.read((path:gsub("^%./", ""):gsub("/%./", "/"))) or nil
end

---@param path string
---@return string? text
---@return string? problem
local function read(path)
  local text = read_in_love(path)
  if text then
    return text
  elseif not host.open_file then
    return nil, "this host has no io.open"
  end
  local file, problem = host.open_file(path, "rb")
  if file then
    text, problem = file:read("*a")
    file:close()
  end
  return text, problem
end

---@param path string
---@return string? text
---@return string? problem
return function(path)
  -- Don't Starve's io.open raises for paths that it does not allow.
  local succeeded, text, problem = pcall(read, (path:gsub("\\", "/")))
  if not succeeded then
    return nil, text
  end
  return text, problem
end
