-- Loads scripts from files, and loads them again.
local archetypes = require("template.archetypes")
local compile = require("support.compile")
local host = require("support.host")
local identity = require("template.identity")
local lists = require("template.lists")
local properties = require("template.properties")
local read_file = require("support.read_file")
local reload = require("template.reload")
local scripts = require("template.scripts")
local set_global = require("support.globals")

local BYTE_ORDER_MARK = "^\239\187\191"

---@class fastclass.ScriptFile
---@field path string
---@field script table
---@field global? string the name that it defines
---@field members table<any, true> the keys that the file gave its script, as against those that the program stored

---@type table<string, fastclass.ScriptFile>, table<string, fastclass.ScriptFile>
local by_path, by_global = {}, {}

local files = {
  ---The live instances of each script from a file, as weak keys.
  ---@type table<table, table<table, true>>
  instances_of = {},
}

---@param path string with forward slashes
---@return string path without `.`, `..` and doubled slashes
local function resolved(path)
  local folders = {}
  for folder in path:gmatch("[^/]+") do
    if folder == ".." and folders[1] and folders[#folders] ~= ".." then
      folders[#folders] = nil
    elseif folder ~= "." then
      folders[#folders + 1] = folder
    end
  end
  return path:match("^/?") .. table.concat(folders, "/")
end

---Files from Windows may spell their global with other capitals than their own name.
---@param source string
---@param stem string
---@return string[] names that the file's global may have, the likeliest first
local function spellings_in(source, stem)
  local names, is_listed, lower = { stem }, { [stem] = true }, stem:lower()
  for word in source:gmatch("[%a_][%w_]*") do
    if #word == #stem and not is_listed[word] and word:lower() == lower then
      names[#names + 1], is_listed[word] = word, true
    end
  end
  return names
end

---Leaves the globals of those names as they were.
---@param chunk function
---@param names string[]
---@param file? fastclass.ScriptFile if it has been loaded before
---@return table fresh the script that the file made
---@return string? global its name, if it is one
local function run(chunk, names, file)
  local before, fresh, global = {}, nil, nil
  for _, name in ipairs(names) do
    before[name] = rawget(host.globals, name)
    -- A file that defines a script must not find the live one, or it could leave that half changed.
    if by_global[name] and not (file and not file.global) then
      set_global(name, nil)
    end
  end
  local succeeded, result = pcall(chunk)
  for _, name in ipairs(names) do
    local value = rawget(host.globals, name)
    if not rawequal(value, before[name]) then
      set_global(name, before[name])
      if type(value) == "table" and not global then
        fresh, global = value, name
      end
    end
  end
  if not succeeded then
    if fresh and file and file.global == global then
      reload.redirect(fresh, file.script)
    end
    error(result, 0)
  elseif not fresh and type(result) ~= "table" then
    error(("it defines no global table called %q, and returns no table"):format(names[1]), 0)
  end
  return fresh or result, global
end

---@param path string
---@param stem string
---@param file? fastclass.ScriptFile
---@return table fresh
---@return string? global
local function read_and_run(path, stem, file)
  local source, problem = read_file(path)
  if not source or source:find("^\27") then
    error(problem or "it is compiled, and only source is taken", 0)
  end
  local chunk, mistake = compile((source:gsub(BYTE_ORDER_MARK, "")), "@" .. path)
  local fresh, global = run(chunk or error(mistake, 0), spellings_in(source, stem), file)
  if by_global[global] and by_global[global] ~= file then
    local form = "the global %s is already the script of %s; rename one, or have each file return its script"
    error(form:format(global, by_global[global].path), 0)
  end
  return fresh, global
end

---@param own any an instance's table
---@param old any the defaults that it was made from
---@param new any a copy of today's
---@param is_seen table<table, true>
local function add_new_properties(own, old, new, is_seen)
  if type(own) ~= "table" or type(new) ~= "table" or is_seen[own] or identity.has(own) then
    return
  end
  is_seen[own] = true
  -- An override replaces the items of a list whole.
  local has_list = lists.shape_of(new)
  for key, value in next, new do
    local old_value = type(old) == "table" and old[key]
    local is_new = type(old) ~= "table" or type(old_value) == "nil"
    if not (has_list and type(key) == "number") then
      if is_new and type(own[key]) == "nil" then
        own[key] = value
      else
        add_new_properties(own[key], old_value, value, is_seen)
      end
    end
  end
end

---@param file fastclass.ScriptFile
---@param fresh table
local function update(file, fresh)
  local script = file.script
  local old = { Properties = script.Properties, PropertiesInstance = script.PropertiesInstance }
  reload.refill(script, fresh, file.members)
  archetypes.move(fresh, script)
  reload.redirect(fresh, script)
  local instances = {}
  for instance in next, files.instances_of[script] do
    instances[#instances + 1] = instance
  end
  for _, instance in ipairs(instances) do
    for _, name in ipairs({ "Properties", "PropertiesInstance" }) do
      local new = type(script[name]) == "table" and properties.copy(script[name], name)
      if new and name == "Properties" and rawget(instance, "archetype") then
        -- If the archetype no longer fits the script, we ignore the error here. The next spawn reports it.
        pcall(archetypes.apply, script, instance.archetype, new, true)
      end
      add_new_properties(rawget(instance, name), old[name], new, {})
    end
  end
end

---@param path string
---@return table script
function files.load(path)
  if type(path) ~= "string" then
    error("expected the path of a script's file, not a " .. type(path), 0)
  end
  path = resolved((path:gsub("\\", "/")))
  local stem, file = path:match("[^/]*$"):gsub("%.[^.]*$", ""), by_path[path]
  local succeeded, fresh, global = pcall(read_and_run, path, stem, file)
  if not succeeded then
    error(("cannot load %s: %s"):format(path, tostring(fresh)), 0)
  end

  local members = {}
  for key in next, fresh do
    members[key] = true
  end
  if not file then
    file = { path = path, script = fresh, members = members }
    by_path[path], files.instances_of[fresh] =
      file, files.instances_of[fresh] or setmetatable({}, { __mode = "k" })
  elseif not rawequal(file.script, reload.current(fresh)) then
    update(file, fresh)
    file.members = members
  end
  file.global = global
  scripts.name(stem, file.script, path)
  if global then
    by_global[global] = file
    scripts.name(global, file.script, path)
    set_global(global, file.script)
  end
  return file.script
end

return files
