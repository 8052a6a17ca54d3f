-- Scripts that were loaded from files, by name.
local compile = require("support.compile")
local host = require("support.host")
local set_global = require("support.globals")

local assert, error, getmetatable, next = host.assert, host.error, host.getmetatable, host.next
local pcall, rawequal, rawget, rawset = host.pcall, host.rawequal, host.rawget, host.rawset
local setmetatable, tostring, type = host.setmetatable, host.tostring, host.type

local BYTE_ORDER_MARK = "^\239\187\191"

local scripts = {}

---@type table<string, table>
local by_name = {}

---The table that each file defined, by name.
---@type table<string, string>
local name_for = {}

---@param script any a script's table, or the name of one that was loaded
---@return table
function scripts.resolve(script)
  if type(script) == "string" then
    return by_name[script]
      or error(("no script called %q has been loaded: call template.load first"):format(script), 0)
  elseif type(script) ~= "table" then
    error(("expected the script's table or its name, not a %s"):format(type(script)), 0)
  end
  return script
end

---@param name string
---@return table<string, any> globals those of that name, in any case of its letters
local function globals_like(name)
  local found = {}
  for key, value in next, host.globals do
    found[key] = type(key) == "string" and #key == #name and key:lower() == name:lower() and value or nil
  end
  return found
end

---@param path string
---@param name string
---@return string name of the table that it defined. Files from Windows may spell that with other capitals
local function run(path, name)
  local before = globals_like(name)
  local file, problem = assert(host.open_file, "this host has no io.open")(path, "rb")
  local source
  if file then
    source, problem = file:read("*a")
    file:close()
  end
  if not source or source:find("^\27") then
    error(problem or "it is compiled, and only source is taken", 0)
  end
  local chunk, mistake = compile((source:gsub(BYTE_ORDER_MARK, "")), "@" .. path)
  if not chunk then
    error(mistake, 0)
  end
  chunk()
  local defined
  for key, value in next, globals_like(name) do
    defined = type(value) == "table" and not rawequal(value, before[key]) and defined ~= name and key
      or defined
  end
  return defined or error(("it defines no global table called %q"):format(name), 0)
end

---@param script table
---@param fresh table
local function refill(script, fresh)
  for key in next, script do
    script[key] = nil
  end
  for key, member in next, fresh do
    rawset(script, key, rawequal(member, fresh) and script or member)
  end
  pcall(setmetatable, script, getmetatable(fresh))
end

---@param path string
---@return table script
function scripts.load(path)
  if type(path) ~= "string" then
    error("expected the path of a script's file, not a " .. type(path), 0)
  end
  path = path:gsub("\\", "/")
  local stem = path:match("[^/]*$"):gsub("%.[^.]*$", "")
  local name = name_for[stem] or stem
  local previous = rawget(host.globals, name)
  -- The file must not find the live table, or it could leave that half changed.
  set_global(name, nil)
  local succeeded, result = pcall(run, path, name)
  if not succeeded then
    set_global(name, previous)
    error(("cannot load %s: %s"):format(path, tostring(result)), 0)
  end
  local fresh = rawget(host.globals, result)
  local script = by_name[result] or fresh
  if not rawequal(script, fresh) then
    refill(script, fresh)
  end
  by_name[result], by_name[stem], name_for[stem] = script, script, result
  set_global(name, previous)
  set_global(result, script)
  return script
end

return scripts
