-- Lists the strong references that one object holds, running no metamethod.
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local native = ...

local coroutine, debug, getmetatable, next = host.coroutine, host.debug, host.getmetatable, host.next
local rawget, type = host.rawget, host.type
local get_metatable = debug.getmetatable or getmetatable
local get_environment = debug.getfenv

---`detail` is the key of a field, the name of a variable, or the number of a user value.
---@alias fastclass.Visit fun(held: any, relation: string, detail: any)

---@param holder table
---@param visit fastclass.Visit
local function visit_entries(holder, visit)
  local metatable = get_metatable(holder)
  local mode = type(metatable) == "table" and rawget(metatable, "__mode")
  local weak_keys = type(mode) == "string" and mode:find("k", 1, true)
  local weak_values = type(mode) == "string" and mode:find("v", 1, true)
  for key, value in next, holder do
    if not weak_values then
      visit(value, "field", key)
    end
    if not weak_keys then
      visit(key, "key")
    end
  end
end

---@param holder function
---@param visit fastclass.Visit
local function visit_upvalues(holder, visit)
  for position = 1, 255 do
    local name, value = debug.getupvalue(holder, position)
    if not name then
      return
    end
    visit(value, "upvalue", name ~= "" and name or "#" .. position)
  end
end

---@param thread thread
---@param visit fastclass.Visit
---@param max_frames? integer
local function visit_locals(thread, visit, max_frames)
  local status, level = coroutine.status(thread), 0
  local info = status ~= "running" and status ~= "normal" and debug.getinfo(thread, level, "f")
  while info and level ~= max_frames do
    -- Negative positions are the extra arguments of a vararg function.
    for direction = 1, -1, -2 do
      local position = direction
      local name, value = debug.getlocal(thread, level, position)
      while name do
        visit(value, "local", name)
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

local references = {
  registry = native.registry or debug.getregistry and debug.getregistry(),
  light_userdata = native.light_userdata or debug.upvalueid and debug.upvalueid(visit_entries, 1),
  table_bytes = native.table_bytes,
}

---@param holder any
---@param visit fastclass.Visit
---@param max_frames? integer of a coroutine
function references.visit(holder, visit, max_frames)
  local kind = type(holder)
  if kind == "table" then
    visit_entries(holder, visit)
  elseif kind == "function" and debug.getupvalue then
    visit_upvalues(holder, visit)
  elseif kind == "thread" and debug.getlocal and debug.getinfo and coroutine.status then
    visit_locals(holder, visit, max_frames)
  elseif kind == "userdata" and debug.getuservalue and not get_environment then
    visit_user_values(holder, visit)
  end
  visit(get_metatable(holder), "metatable")
  if get_environment and kind ~= "table" then
    visit(get_environment(holder), "environment")
  end
end

---The same, and also what only the native library can see. Those references have no names.
---@param holder function|thread|userdata
---@param visit fastclass.Visit
function references.visit_all(holder, visit)
  local list = type(holder) == "thread" and native.stack_values or native.hidden_references
  references.visit(holder, visit, list and 0)
  for _, held in next, list and list(holder) or {} do
    visit(held, "reference")
  end
end

return references
