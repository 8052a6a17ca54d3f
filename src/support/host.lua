-- The parts of Lua's standard library that fastclass uses, captured when it loads.
--
-- Games and sandboxes remove, replace and reuse globals, before loading and after. So `prelude.lua` gives every other
-- file these copies under the usual names. `Class` needs only what class.lua does: assert, getmetatable, pairs, rawget,
-- rawset, setmetatable and type.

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
---@param needed_names string[]
---@param optional_names string[]
---@return table
local function copy_of(library, needed_names, optional_names)
  local copy = {}
  for position = 1, #needed_names do
    copy[needed_names[position]] = needed(library, needed_names[position])
  end
  for position = 1, #optional_names do
    copy[optional_names[position]] = optional(library, optional_names[position])
  end
  return copy
end

-- stylua: ignore
local host = {
  globals = globals,
  version = field(globals, "_VERSION", "string"),
  assert = assert,
  load = optional("_G", "load"), loadstring = optional("_G", "loadstring"),
  ---@type table<string, function?>
  jit = copy_of("jit", {}, { "flush", "off" }),
  package = { loaded = loaded, preload = field(package, "preload", "table") },
  load_library = needed("package", "loadlib"),
  path_syntax = field(package, "config", "string") or "/",
  clock = needed("os", "clock"),
  getenv = optional("os", "getenv"),
  open_file = optional("io", "open"),
  stderr = field(field(globals, "io", "table"), "stderr", "userdata"),
  ---Gives a value's metatable even if `__metatable` hides it, provided that the host has the `debug` library.
  ---@type fun(value: any): any
  real_metatable = optional("debug", "getmetatable") or getmetatable,
}

---@param name string of a base function, or of a function of `library`
---@param library? string
---@return boolean has whether the host has that function now
function host.has(name, library)
  return optional(library or "_G", name) ~= nil
end

---Some hosts hide the global `jit`. LuaJIT also shows itself by printing its functions as "function: builtin#12".
---@return boolean
local function is_luajit()
  if host.jit.flush or not host.has("tostring") then
    return host.jit.flush ~= nil
  end
  -- A comparison, as the host may have no string library.
  local printed = tostring(rawget)
  return printed > "function: builtin" and printed < "function: builtio"
end

host.is_luajit = is_luajit()

---LuaJIT has a special instruction, ITERN, for `for ... in pairs(t)` and `for ... in next, t`. Builds from before
---August 2023, which call themselves 2.1.0-beta3, can repeat it for ever inside a finalizer, and some compile it to code
---that crashes.
local jit_version = field(rawget(globals, "jit") or field(loaded, "jit", "table"), "version", "string")
host.has_faulty_pairs = host.is_luajit and (jit_version or "LuaJIT 2.1.0-beta3") == "LuaJIT 2.1.0-beta3"

local builtin_next = field(globals, "next", "function") or pairs({})

---ITERN is used only if a loop's iterator is the built-in `next`, so on those builds ours is a function around that.
local next = not host.has_faulty_pairs and builtin_next
  or function(source, key)
    return builtin_next(source, key)
  end

---Calls whatever the global `pairs` is at the time, as the program would, but keeps the loop from using ITERN.
---@param source any
---@return function step
---@return any state
---@return any first
function host.pairs(source)
  local step, state, first = pairs(source)
  return step == builtin_next and next or step, state, first
end

---@param list any[]
---@param position integer
local function next_item(list, position)
  local item = list[position + 1]
  -- Comparing FFI data, even with nil, would call its `__eq`.
  if item or item == false then
    return position + 1, item
  end
end

---@param list any[]
local function ipairs(list)
  return next_item, list, 0
end

local getmetatable, rawset, setmetatable = getmetatable, rawset, setmetatable
local base = copy_of(
  "_G",
  { "collectgarbage", "pcall", "rawequal", "select", "tonumber", "tostring", "xpcall" },
  {}
)
local unpack = optional("table", "unpack") or needed("_G", "unpack")
local coroutine = copy_of("coroutine", {}, { "isyieldable", "running", "status" })
-- stylua: ignore
local debug = copy_of("debug", {}, {
  "getfenv", "getinfo", "getlocal", "getmetatable", "getregistry", "getupvalue", "getuservalue", "setupvalue",
  "setuservalue", "traceback", "upvalueid",
})
local math = copy_of("math", { "abs", "floor" }, { "tointeger", "type" })
local string = copy_of("string", { "format" }, {})
local table = copy_of("table", { "concat", "insert", "remove", "sort" }, {})

-- stylua: ignore
---@return any ... in the order of `prelude.lua`
function host.standard_names()
  return base.collectgarbage, error, getmetatable, ipairs, next, base.pcall, base.rawequal, rawget, rawset, base.select,
    setmetatable, base.tonumber, base.tostring, type, unpack, base.xpcall, coroutine, debug, math, string, table
end

host.error = error

return host
