-- Scripts that were loaded from files, by name.
local archetypes = require("template.archetypes")
local compile = require("support.compile")
local dialects = require("support.dialects")
local host = require("support.host")
local read_file = require("support.read_file")
local is_callable = require("support.is_callable")
local reload = require("template.reload")
local set_global = require("support.globals")

local BYTE_ORDER_MARK = "^\239\187\191"

local scripts = {}

---@type table<string, table>
local by_name = {}

---The scripts that are globals, by that name, and those that a file returned, by its path.
---@type table<string, table>, table<string, table>
local by_global, by_path = {}, {}

---The global that each file defined, by the file's name.
---@type table<string, string>
local global_for = {}

---A script may have `__index` so that others can inherit from it, or `new` or `__call` as a short way to spawn.
---@param script table
---@return boolean has_constructor whether it is a class that needs its constructor to run
local function has_constructor(script)
  local dialect = dialects.of(script)
  if dialect ~= dialects.plain then
    return dialect ~= nil
  elseif rawget(script, "__index") == nil then
    return is_callable(script) and rawget(script, "Properties") == nil
  end
  return is_callable(script) or script.new ~= nil
end

---@param script any a script's table, or the name of one that was loaded
---@return table
function scripts.resolve(script)
  if type(script) == "string" then
    return by_name[script]
      or error(("no script called %q has been loaded: call template.load first"):format(script), 0)
  elseif type(script) ~= "table" then
    error(("expected the script's table or its name, not a %s"):format(type(script)), 0)
  end
  if has_constructor(script) then
    error("a class is not a script, as its constructor would never run; add it as a component instead", 0)
  end
  return reload.current(script)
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
---@return function chunk
local function compile_file(path)
  local source, problem = read_file(path)
  if not source or source:find("^\27") then
    error(problem or "it is compiled, and only source is taken", 0)
  end
  local chunk, mistake = compile((source:gsub(BYTE_ORDER_MARK, "")), "@" .. path)
  return chunk or error(mistake, 0)
end

---@param path string
---@param name string
---@return table fresh the script that the file made
---@return string? global its name, if it is one. Files from Windows may spell that with other capitals
local function run(path, name)
  local before, global = globals_like(name), nil
  local returned = compile_file(path)()
  for key, value in next, globals_like(name) do
    if type(value) == "table" and not rawequal(value, before[key]) and global ~= name then
      global = key
    end
  end
  if global then
    return rawget(host.globals, global), global
  elseif type(returned) ~= "table" then
    error(("it defines no global table called %q, and returns no table"):format(name), 0)
  end
  return returned
end

---@param path string
---@return table script
function scripts.load(path)
  if type(path) ~= "string" then
    error("expected the path of a script's file, not a " .. type(path), 0)
  end
  path = path:gsub("\\", "/")
  local stem = path:match("[^/]*$"):gsub("%.[^.]*$", "")
  local place = ("/" .. path):gsub("/%.%f[/]", ""):gsub("(.)/+", "%1/")
  local name = global_for[stem] or stem
  local previous = rawget(host.globals, name)
  -- The file must not find the live table, or it could leave that half changed. But "table.lua" may need `table`.
  local is_library = rawequal(previous, (host.package.loaded or {})[name]) and not by_global[name]
  local is_hidden = type(previous) == "table" and not is_library and not by_path[place]
  if is_hidden then
    set_global(name, nil)
  end

  local succeeded, fresh, global = pcall(run, path, name)
  local left_behind = rawget(host.globals, name)
  if not rawequal(left_behind, previous) then
    set_global(name, previous)
  end
  if not succeeded then
    if type(left_behind) == "table" and by_global[name] and not rawequal(left_behind, previous) then
      reload.redirect(left_behind, by_global[name])
    end
    error(("cannot load %s: %s"):format(path, tostring(fresh)), 0)
  end

  local loaded, key = global and by_global or by_path, global or place
  local script = loaded[key] or fresh
  if not rawequal(script, reload.current(fresh)) then
    reload.refill(script, fresh)
    archetypes.move(fresh, script)
    reload.redirect(fresh, script)
  end
  loaded[key], by_name[stem] = script, script
  if global then
    by_name[global], global_for[stem] = script, global
    set_global(global, script)
  end
  return script
end

return scripts
