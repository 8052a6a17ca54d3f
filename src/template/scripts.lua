-- Finds the script that a table or a name stands for.
local dialects = require("support.dialects")
local is_callable = require("support.is_callable")
local reload = require("template.reload")

local scripts = {}

---@type table<string, { script: table, path: string, other_path?: string }>
local by_name = {}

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
    local named = by_name[script]
      or error(("no script called %q has been loaded: call template.load first"):format(script), 0)
    if named.other_path then
      error(
        ("both %s and %s are called %q: pass the table that load returned"):format(
          named.path,
          named.other_path,
          script
        ),
        0
      )
    end
    return named.script
  elseif type(script) ~= "table" then
    error(("expected the script's table or its name, not a %s"):format(type(script)), 0)
  end
  if has_constructor(script) then
    error("a class is not a script, as its constructor would never run; add it as a component instead", 0)
  end
  return reload.current(script)
end

---@param name string
---@param script table
---@param path string of its file
function scripts.name(name, script, path)
  local earlier = by_name[name] or { script = script, path = path }
  by_name[name] = earlier
  earlier.other_path = earlier.other_path or not rawequal(earlier.script, script) and path or nil
end

return scripts
