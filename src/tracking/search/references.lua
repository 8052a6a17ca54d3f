-- Lists the strong references that one object holds, with their names. It runs no metamethod.
local collector = require("tracking.collector")
local frames = require("tracking.search.frames")
local host = require("support.host")
local parts = require("tracking.search.parts")
local runtime = require("support.runtime")
local upvalues = require("support.upvalues")

runtime.jit_off(true, true)

---@type table<string, any>
local native = ...

local metatable_of, get_environment = host.real_metatable, not runtime.is_since_lua52 and debug.getfenv

---Lua takes quadratic time to list a coroutine's frames. With the native library, deeper ones go without names.
local MAX_NAMED_FRAMES = 200
---Roughly how many bytes of garbage one call of `visit_all` makes, counting the closure that is passed to it.
local GARBAGE_OF_VISIT = 256

---`key` is the key of a field, the name of a variable, or the number of a user value. `frame` is the function whose
---local it is.
---@alias fastclass.Visit fun(held: any, relation: string, key: any, frame: function?)

local references = {
  IS_OBJECT = { table = true, ["function"] = true, userdata = true, thread = true, cdata = true },
  metatable_of = metatable_of,
  get_environment = get_environment,
  status_of = coroutine.status or function(_) end,
  registry = native.registry or debug.getregistry and debug.getregistry(),
  light_userdata = native.light_userdata or debug.upvalueid and debug.upvalueid(ipairs, 1),
  ---Known only if the native library was loaded from the main thread. From Lua 5.2 on, the registry leads to it anyway.
  main_thread = native.main_thread,
  ---@type (fun(source: table): integer)?
  table_bytes = native.table_bytes,
  ---@type (fun(block: userdata): integer?)?
  userdata_bytes = native.userdata_bytes,
  ---@type (fun(thread: thread, code: function): any[])?
  stack_values_below = native.stack_values_below,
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

---@param value userdata
---@return boolean is_light whether it is only an address
function references.is_light(value)
  if native.userdata_bytes then
    return not native.userdata_bytes(value)
  elseif get_environment then
    return not get_environment(value)
  elseif debug.getuservalue and debug.setuservalue then
    return not pcall(debug.setuservalue, value, (debug.getuservalue(value)))
  end
  return false
end

---@param value any
---@return boolean can_go whether the collector ever takes it out of a weak table
function references.is_collectable(value)
  local kind = type(value)
  if kind == "userdata" then
    return not references.is_light(value)
  elseif kind == "function" and runtime.is_since_lua52 and debug.getinfo then
    -- A C function without upvalues is only an address there.
    collector.note_garbage(GARBAGE_OF_VISIT)
    return debug.getinfo(value, "u").nups > 0 or debug.getinfo(value, "S").what ~= "C"
  end
  return references.IS_OBJECT[kind] or false
end

---@param holder function one for which `debug` lists no upvalue
---@return boolean may_have whether the native library may find some, as in a C function on Lua 5.1
function references.has_hidden_upvalues(holder)
  return native.hidden_references ~= nil and (not debug.getupvalue or native.is_c_function(holder))
end

---@param holder table
---@param visit fastclass.Visit
---@param pause? fun()
local function visit_entries(holder, visit, pause)
  local weak_keys, weak_values = references.weakness_of(metatable_of(holder))
  parts.read(holder, pause, function(step)
    for key, value in step, holder do
      if not weak_values then
        visit(value, "field", key)
      end
      if not weak_keys then
        visit(key, "key")
      end
    end
  end)
end

---@param thread thread
---@param visit fastclass.Visit
local function visit_locals(thread, visit)
  local status, count = references.status_of(thread), 0
  if status == "running" or status == "normal" then
    return
  end
  local level, code = frames.first_from(thread, 0)
  while code and not (native.hidden_references and count == MAX_NAMED_FRAMES) do
    -- Negative positions are the extra arguments of a vararg function.
    for direction = 1, -1, -2 do
      local position = direction
      local name, value = debug.getlocal(thread, level, position)
      while name do
        visit(value, "local", name, code)
        position = position + direction
        name, value = debug.getlocal(thread, level, position)
      end
    end
    visit(code, "running function")
    count, level, code = count + 1, frames.first_from(thread, level + 1)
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

---A reference may be visited twice: with its name and again as one that the native library sees, or if a table changes
---during a pause.
---@param holder any
---@param visit fastclass.Visit
---@param pause? fun() is called while a large table is read
function references.visit_all(holder, visit, pause)
  local kind = type(holder)
  collector.note_garbage(GARBAGE_OF_VISIT)
  if kind == "table" then
    visit_entries(holder, visit, pause)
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
