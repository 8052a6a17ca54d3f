-- The one interface to the hot paths, and the choice of the engine behind it.
local host = require("support.host")
local runtime = require("support.runtime")

---Makes an empty instance: `_` with a slot for each of the props, if there are any, and the metatable.
---@alias fastclass.Allocate fun(props: any, shape: fastclass.Shape, metatable: table): table

---@class fastclass.Observer
---@field [1] integer while a shape's countdown is above this, the engine counts it down and tells no one. It is 0
---unless tracking is on, and then a native engine may also put the instance in the shape's record itself
---@field meet fun(shape: fastclass.Shape, object: table, props: any): table takes every other instance, and returns it

---@class fastclass.Engine
---@field name "direct"|"api"|"lua"
---@field index fun(object: table, key: any): any the `__index` of classes with props
---@field newindex fun(object: table, key: any, value: any) their `__newindex`
---@field new_is_a fun(): (fun(value: any, class: any): boolean) gives an `is_a`
---@field allocator fun(observer: fastclass.Observer, extra_setter?: function): fastclass.Allocate, fastclass.Allocate?
---With that setter, `_` also has a slot called `_`. If there is a second result, it takes all instances with props
---@field max_room integer the largest room that it can give an instance
---@field longest_gap fun(room: integer): integer the most constructions from one sample to the next. Instances
---that have become smaller waste their room for two gaps. It is odd, so that samples do not keep
---step with a program that makes two sizes in turn
---@field hint_for? fun(shape: fastclass.Shape, sample: table, props: any): any the shape's new HINT
---@field table_with_room fun(fields: integer): table an empty table, with that room if the engine can give it
---@field copy? fun(source: table): table? shallow, or nil if it has `__pairs`
---@field wipe fun(full: table, metatable: table?): boolean empties it and keeps its room, if that is its metatable

---The same from Rust, where `new_is_a` and `allocator` first take the Lua function to fall back on.
---@type table<string, function>
local native = ...

-- The library leaves `native` empty if FASTCLASS_ENGINE forbids `direct`, or the self-check fails.
local name = native.index and "direct" or "lua"
local requested = host.getenv and host.getenv("FASTCLASS_ENGINE") or ""
if requested == "direct" and name ~= "direct" then
  host.error('FASTCLASS_ENGINE: "direct" cannot run here; the choices are: lua', 0)
elseif not (requested == "" or requested == "direct" or requested == "lua" or requested == "api") then
  host.error('FASTCLASS_ENGINE: "' .. requested .. '" is not an engine; the choices are: direct, lua', 0)
end

if runtime.is_luajit then
  return require("engine.luajit")
end
local lua = require("engine.lua")
if name == "lua" then
  return lua
end

local is_a_in_lua = lua.new_is_a()

---@type fastclass.Engine
return {
  name = name,
  index = native.index,
  newindex = native.newindex,
  new_is_a = function()
    return native.new_is_a(is_a_in_lua)
  end,
  allocator = function(observer, extra_setter)
    local fallback = lua.allocator(observer, extra_setter)
    return native.allocator(fallback, observer, host.globals, runtime.builtin_pairs, extra_setter)
  end,
  max_room = 128,
  longest_gap = lua.longest_gap,
  hint_for = name == "direct" and require("engine.direct.keys")(native.table_with_room) or nil,
  table_with_room = native.table_with_room,
  copy = native.copy,
  wipe = native.wipe,
}
