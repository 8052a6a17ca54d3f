-- The parts of Lua's standard library that fastclass uses, captured when it loads.
--
-- Games and sandboxes remove, replace and reuse globals, before loading and after. So other modules take these
-- copies, and read a global only where the code that they replace looks it up at each call. `Class` needs only
-- what class.lua does: assert, getmetatable, pairs, rawget, rawset, setmetatable and type.
---@diagnostic disable: deprecated

local assert, rawget, type = assert, rawget, type
local globals = type(_G) == "table" and _G or _ENV or getfenv(1)

---@param holder any
---@param name string
---@param expected_type string
---@return any value `holder[name]`, or nil if either has the wrong type
local function field(holder, name, expected_type)
  local value = type(holder) == "table" and rawget(holder, name)
  return type(value) == expected_type and value or nil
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
---@return any function if the host lacks it, a stand-in that raises an error to say so
local function needed(library, name)
  return optional(library, name)
    or function()
      error("fastclass needs " .. library .. "." .. name .. " for this, and the host lacks it", 0)
    end
end

---@param library string
---@param take fun(library: string, name: string): function? `optional` or `needed`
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
  globals = globals,
  version = field(globals, "_VERSION", "string"),
  assert = assert, error = error, getmetatable = getmetatable, rawget = rawget, rawset = rawset,
  setmetatable = setmetatable, type = type,
  ---Loops take their `next` from `support/traversal.lua`.
  builtin_next = field(globals, "next", "function") or pairs({}),
  collectgarbage = needed("_G", "collectgarbage"), rawequal = needed("_G", "rawequal"),
  select = needed("_G", "select"), tonumber = needed("_G", "tonumber"), tostring = needed("_G", "tostring"),
  pcall = needed("_G", "pcall"), xpcall = needed("_G", "xpcall"),
  floor = needed("math", "floor"), format = needed("string", "format"),
  can_make_text = optional("string", "format") and optional("table", "concat") and optional("table", "insert") and true or false,
  unpack = optional("table", "unpack") or needed("_G", "unpack"),
  load = optional("_G", "load"), loadstring = optional("_G", "loadstring"),
  ---@type tablelib
  table = copy_of("table", needed, { "concat", "insert", "remove", "sort" }),
  ---@type table<string, function?>
  debug = copy_of("debug", optional, {
    "getfenv", "getinfo", "getlocal", "getmetatable", "getregistry", "getupvalue", "getuservalue", "setupvalue",
    "traceback", "upvalueid",
  }),
  ---@type table<string, function?>
  coroutine = copy_of("coroutine", optional, { "running", "status" }),
  ---@type table<string, function?>
  math = copy_of("math", optional, { "tointeger", "type" }),
  ---@type table<string, function?>
  jit = copy_of("jit", optional, { "flush", "off" }),
  jit_version = field(rawget(globals, "jit") or field(loaded, "jit", "table"), "version", "string"),
  package = { loaded = loaded, preload = field(package, "preload", "table") },
  load_library = needed("package", "loadlib"),
  path_syntax = field(package, "config", "string") or "/",
  getenv = optional("os", "getenv"),
  open_file = optional("io", "open"),
  stderr = field(field(globals, "io", "table"), "stderr", "userdata"),
}

---Gives a value's metatable even if `__metatable` hides it, provided that the host has the `debug` library.
---@type fun(value: any): any
host.real_metatable = host.debug.getmetatable or getmetatable

---@param name string of a base function
---@return boolean has whether the host has that function now
function host.has(name)
  return optional("_G", name) ~= nil
end

---@param list any[]
---@param position integer
local function next_item(list, position)
  local item = list[position + 1]
  if item ~= nil then
    return position + 1, item
  end
end

---`ipairs`, which the host need not have.
---@generic T
---@param list T[]
---@return fun(list: T[], position: integer): integer, T
---@return T[]
---@return integer
function host.ipairs(list)
  return next_item, list, 0
end

return host
