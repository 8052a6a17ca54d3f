-- What fastclass uses of the host, found once.
--
-- Games and sandboxes remove, replace and reuse globals, before loading and after. So no other part
-- reads one, but for those that an original looks up at each call. Construction needs only what
-- class.lua does: assert, getmetatable, pairs, rawget, rawset, setmetatable and type.
---@diagnostic disable: deprecated

---@class fastclass.NativeHost
---@field engines? string[] those that can run here, fastest first
---@field requested_engine? string
---@field compile? fun(source: string, name: string): function?, string?
---@field is_c_function? fun(value: any): boolean
local native = ...

local assert, rawget, type = assert, rawget, type
local globals = type(_G) == "table" and _G or _ENV or getfenv(1)

---@param holder any
---@param name string
---@param kind string
---@return any
local function field(holder, name, kind)
  local value = type(holder) == "table" and rawget(holder, name)
  return type(value) == kind and value or nil
end

local package = field(globals, "package", "table")
local loaded = field(package, "loaded", "table")

---@param library string
---@param name string
---@return any function nil if the host lacks it
local function optional(library, name)
  return field(library == "_G" and globals or rawget(globals, library), name, "function")
    or field(field(loaded, library, "table"), name, "function")
end

---@type fun(message: any, level?: integer)
local error = field(globals, "error", "function") or function(message)
  assert(false, message)
end

---@param library string
---@param name string
---@return any function a stand-in that says what is missing, if the host lacks it
local function needed(library, name)
  return optional(library, name)
    or function()
      error("fastclass needs " .. library .. "." .. name .. " for this, and the host lacks it", 0)
    end
end

---@param library string
---@param take fun(library: string, name: string): function?
---@param names string[]
---@return any
local function copy_of(library, take, names)
  local copy = {}
  for position = 1, #names do
    copy[names[position]] = take(library, names[position])
  end
  return copy
end

-- stylua: ignore
local host = {
  globals = globals, package = { loaded = loaded, preload = field(package, "preload", "table") },
  assert = assert, error = error, getmetatable = getmetatable, rawget = rawget, rawset = rawset,
  setmetatable = setmetatable, type = type,
  ---@type fun(source: table, key?: any): any, any
  next = field(globals, "next", "function") or pairs({}),
  collectgarbage = needed("_G", "collectgarbage"), rawequal = needed("_G", "rawequal"),
  select = needed("_G", "select"), tonumber = needed("_G", "tonumber"), tostring = needed("_G", "tostring"),
  pcall = needed("_G", "pcall"), xpcall = needed("_G", "xpcall"),
  unpack = optional("table", "unpack") or needed("_G", "unpack"),
  ---@type tablelib
  table = copy_of("table", needed, { "concat", "insert", "remove", "sort" }),
  ---@type table<string, function?>
  debug = copy_of("debug", optional, {
    "getfenv", "getinfo", "getlocal", "getmetatable", "getregistry", "getupvalue", "getuservalue", "traceback", "upvalueid",
  }),
  ---@type table<string, function?>
  coroutine = copy_of("coroutine", optional, { "running", "status" }),
  ---@type table<string, function?>
  math = copy_of("math", optional, { "tointeger", "type" }),
  open_file = optional("io", "open"),
  load_library = needed("package", "loadlib"),
  path_syntax = field(package, "config", "string") or "/",
  engines = native.engines or { "lua" },
}

---@param name string of a base function
---@return boolean
function host.has(name)
  return optional("_G", name) ~= nil
end

local stderr = field(field(globals, "io", "table"), "stderr", "userdata")

---Uses the `print` of the moment, since games replace it with one that writes their log.
---@param text string
function host.print(text)
  local print = field(globals, "print", "function")
  if print then
    print(text)
  end
end

---@param text string
function host.warn(text)
  if stderr then
    stderr:write(text, "\n")
  else
    host.print(text)
  end
end

---@param list any[]
---@param position integer
local function next_item(list, position)
  local item = list[position + 1]
  if item ~= nil then
    return position + 1, item
  end
end

---@generic T
---@param list T[]
---@return fun(list: T[], position: integer): integer, T
---@return T[]
---@return integer
function host.ipairs(list)
  return next_item, list, 0
end

local getenv, tostring = optional("os", "getenv"), optional("_G", "tostring")
host.requested_engine = native.requested_engine or getenv and getenv("FASTCLASS_ENGINE") or ""

-- Only LuaJIT names its own functions so, and some hosts hide its global `jit`.
host.is_luajit = optional("jit", "flush") ~= nil
  or tostring ~= nil and tostring(rawget) > "function: builtin" and tostring(rawget) < "function: builtio"
---A trace keeps the closures that it has met. So parts whose closures hold a program's objects call `off(true, true)`.
host.jit = { off = optional("jit", "off") or function(_, _) end }

---@param name "new"|"clear"
---@return function? extension that of LuaJIT's own `table`, and nil elsewhere
function host.table_extension(name)
  local open = host.is_luajit and field(host.package.preload, "table." .. name, "function")
  local library = field(globals, "table", "table")
  if not (open and library) then
    return nil
  end
  -- Opening one also puts it in `table`, where the program may have a function of its own.
  local own, opened = rawget(library, name), open()
  host.rawset(library, name, own)
  return opened
end

---@param name string
---@return function? builtin unless a game has put a function of its own under that name
local function builtin(name)
  local candidate, getinfo = optional("_G", name), host.debug.getinfo
  return candidate and (not getinfo or getinfo(candidate, "S").what == "C") and candidate or nil
end

---@type fun(source: string, name: string): function?, string?
host.compile = native.compile
  or builtin("loadstring")
  or builtin("load")
  or function()
    return nil, "fastclass needs Lua's own load or loadstring for this, or else its native library"
  end

---From Lua 5.2 on, a value under a weak key is held only while something else holds the key.
host.has_ephemerons = not host.is_luajit
  and not host.has("setfenv")
  and rawget(globals, "_VERSION") ~= "Lua 5.1"

---Lua's own `pairs`, or false if the program had replaced it. Native code may stand in for no other.
---@type function|false
host.builtin_pairs = false
if native.is_c_function and native.is_c_function(pairs) then
  local step, state = pairs({ key = true })
  host.builtin_pairs = native.is_c_function(step) and state and step(state) == "key" and pairs
end

return host
