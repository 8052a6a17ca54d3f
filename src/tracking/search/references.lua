-- Lists the strong references that one object holds, with their names. It runs no metamethod.
local host = require("support.host")
local runtime = require("support.runtime")
local upvalues = require("support.upvalues")

runtime.jit_off(true, true)

---@type table<string, any>
local native = ...

local metatable_of, get_environment = host.real_metatable, not runtime.is_since_lua52 and debug.getfenv

---Lua takes quadratic time to list a coroutine's frames. With the native library, deeper ones go without names.
local MAX_NAMED_FRAMES = 200

---`key` is the key of a field, the name of a variable, or the number of a user value. `frame` is the function whose
---local it is.
---@alias fastclass.Visit fun(held: any, relation: string, key: any, frame: function?)

local references = {
  IS_OBJECT = { table = true, ["function"] = true, userdata = true, thread = true },
  metatable_of = metatable_of,
  get_environment = get_environment,
  status_of = coroutine.status or function(_) end,
  registry = native.registry or debug.getregistry and debug.getregistry(),
  light_userdata = native.light_userdata or debug.upvalueid and debug.upvalueid(ipairs, 1),
  ---Known only if the native library was loaded from the main thread. From Lua 5.2 on, the registry leads to it anyway.
  main_thread = native.main_thread,
  ---@type (fun(source: table): integer)?
  table_bytes = native.table_bytes,
}

---@param metatable any
---@return any weak_keys
---@return any weak_values
function references.weakness_of(metatable)
  local mode = type(metatable) == "table" and rawget(metatable, "__mode")
  if type(mode) == "string" then
    return mode:find("k", 1, true), (mode:find("v", 1, true))
  end
end

---@param holder function one for which `debug` lists no upvalue
---@return boolean may_have whether the native library may find some, as in a C function on Lua 5.1
function references.has_hidden_upvalues(holder)
  return native.hidden_references ~= nil and (not debug.getupvalue or native.is_c_function(holder))
end

---@param holder table
---@param visit fastclass.Visit
local function visit_entries(holder, visit)
  local weak_keys, weak_values = references.weakness_of(metatable_of(holder))
  for key, value in next, holder do
    if not weak_values then
      visit(value, "field", key)
    end
    if not weak_keys then
      visit(key, "key")
    end
  end
end

---@param thread thread
---@param visit fastclass.Visit
local function visit_locals(thread, visit)
  local status, level = references.status_of(thread), 0
  local info = status ~= "running" and status ~= "normal" and debug.getinfo(thread, level, "f")
  while info and not (native.hidden_references and level == MAX_NAMED_FRAMES) do
    -- Negative positions are the extra arguments of a vararg function.
    for direction = 1, -1, -2 do
      local position = direction
      local name, value = debug.getlocal(thread, level, position)
      while name do
        visit(value, "local", name, info.func)
        position = position + direction
        name, value = debug.getlocal(thread, level, position)
      end
    end
    visit(info.func, "running function")
    level = level + 1
    info = debug.getinfo(thread, level, "f")
  end
end

---@param holder userdata
---@param visit fastclass.Visit
local function visit_user_values(holder, visit)
  local position, has_more = 0, true
  while has_more do
    position = position + 1
    local value
    value, has_more = debug.getuservalue(holder, position)
    visit(value, "user value", position)
  end
end

---A reference may be visited twice: with its name, and again as one that the native library sees.
---@param holder any
---@param visit fastclass.Visit
function references.visit_all(holder, visit)
  local kind = type(holder)
  if kind == "table" then
    visit_entries(holder, visit)
  elseif kind == "function" then
    for position, name, value in upvalues.each(holder) do
      visit(value, "upvalue", name ~= "" and name or "#" .. position)
    end
  elseif kind == "thread" and debug.getlocal and debug.getinfo and coroutine.status then
    visit_locals(holder, visit)
  elseif kind == "userdata" and debug.getuservalue and not get_environment then
    visit_user_values(holder, visit)
  end
  visit(metatable_of(holder), "metatable")
  if kind == "table" then
    return
  elseif get_environment then
    visit(get_environment(holder), "environment")
  end
  local list_hidden = kind == "thread" and native.stack_values or native.hidden_references
  for _, held in next, list_hidden and list_hidden(holder) or {} do
    visit(held, kind == "function" and "upvalue" or "reference")
  end
end

return references
