-- Which Lua this is, and what follows from that.
local host = require("support.host")

---@type { is_c_function?: fun(value: any): boolean }
local native = ...

local runtime = {}

---A program may define `setfenv` or remove `_VERSION`, but cannot change what the compiler makes of `_ENV`.
---@return boolean
local function is_since_lua52()
  local _ENV = { pairs = false } -- luacheck: ignore
  return pairs == false
end

runtime.is_since_lua52 = is_since_lua52()

---From Lua 5.2 on, a value under a weak key is held only while something else holds the key.
runtime.has_ephemerons = runtime.is_since_lua52

---LuaJIT's `jit.off`, and elsewhere a function that does nothing. A compiled trace keeps alive the closures that
---it has called, so modules whose closures hold a program's objects start with `jit_off(true, true)`.
runtime.jit_off = host.jit.off or function(_, _) end

---The other way, for closures that must be compiled. Once LuaJIT has seen three closures of one function, its traces
---take any of them and keep none alive. So this calls `make_closure(...)` three times.
---@param make_closure function
---@param ... any
function runtime.keep_closures_collectable(make_closure, ...)
  for _ = 1, host.is_luajit and 3 or 0 do
    make_closure(...)
  end
end

---@return boolean is_running false if the program has stopped the collector. Lua 5.1 cannot tell, and gives true
function runtime.is_collector_running()
  local can_tell, answer = pcall(collectgarbage, "isrunning")
  return answer == true or not can_tell
end

---@param name "new"|"clear"
---@return function? extension LuaJIT's `table.new` or `table.clear`, and nil on other Luas
function runtime.table_extension(name)
  local preload, library = host.package.preload, rawget(host.globals, "table")
  local open = host.is_luajit and preload and preload["table." .. name]
  if type(open) ~= "function" or type(library) ~= "table" then
    return nil
  end
  -- Opening it also puts it in `table`, where the program may have a function of its own.
  local previous = rawget(library, name)
  local extension = open()
  rawset(library, name, previous)
  return extension
end

---LuaJIT's module `jit.util`, which shows bytecode and traces. The host may have hidden the global `jit`.
---@return table? util
function runtime.jit_util()
  local loaded, preload = host.package.loaded or {}, host.package.preload or {}
  local util = loaded["jit.util"] or type(preload["jit.util"]) == "function" and preload["jit.util"]()
  return type(util) == "table" and util or nil
end

---Lua's own `pairs`, or false if the program had replaced it. Native code may read a table directly in place of
---calling `pairs`, but only while the global is this function.
---@type function|false
runtime.builtin_pairs = false
if native.is_c_function and native.is_c_function(pairs) then
  local step, state = pairs({ key = true })
  if native.is_c_function(step) and state and step(state) == "key" then
    runtime.builtin_pairs = pairs
  end
end

return runtime
