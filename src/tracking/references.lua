-- Lists the strong references that one object holds, running no metamethod.
local host = require("support.host")

local coroutine, getmetatable, next, rawget = host.coroutine, host.getmetatable, host.next, host.rawget
local type = host.type

local debug = rawget(host.globals, "debug") or {}
local get_metatable = debug.getmetatable or getmetatable
local get_environment = rawget(debug, "getfenv")

---`detail` is the key of a field, the name of a variable, or the number of a user value. A
---"guarded field" is one whose value is held only while something else holds its weak key.
---@alias fastclass.Visit fun(held: any, relation: string, detail: any)

---@param holder table
---@param visit fastclass.Visit
local function visit_entries(holder, visit)
  local metatable = get_metatable(holder)
  local mode = type(metatable) == "table" and rawget(metatable, "__mode")
  local weak_keys = type(mode) == "string" and mode:find("k", 1, true)
  local weak_values = type(mode) == "string" and mode:find("v", 1, true)
  local relation = weak_keys and _VERSION ~= "Lua 5.1" and "guarded field" or "field"
  for key, value in next, holder do
    if not weak_values then
      visit(value, relation, key)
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
local function visit_locals(thread, visit)
  local status, level = coroutine.status(thread), 0
  local info = status ~= "running" and status ~= "normal" and debug.getinfo(thread, level, "f")
  while info do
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

---@param holder any
---@param visit fastclass.Visit
return function(holder, visit)
  local kind = type(holder)
  if kind == "table" then
    visit_entries(holder, visit)
  elseif kind == "function" and debug.getupvalue then
    visit_upvalues(holder, visit)
  elseif kind == "thread" and debug.getlocal and rawget(host.globals, "coroutine") then
    visit_locals(holder, visit)
  elseif kind == "userdata" and debug.getuservalue and not get_environment then
    visit_user_values(holder, visit)
  end
  visit(get_metatable(holder), "metatable")
  if get_environment and kind ~= "table" then
    visit(get_environment(holder), "environment")
  end
end
