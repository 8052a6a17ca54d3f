-- Userdata and LuaJIT's FFI data, here called *blocks*: how large one is, and what its type is called.
local collector = require("tracking.collector")
local host = require("support.host")
local parts = require("tracking.search.parts")
local references = require("tracking.search.references")
local runtime = require("support.runtime")
local sizes = require("tracking.search.sizes")

runtime.jit_off(true, true)

local blocks = {}

---The size of a result of `ffi.typeof`.
local CTYPE_BYTES = 32

---The standard files and the state of `math.random` are in every program, and would only clutter a scan.
local IS_LUAS_OWN = {}
for library, names in next, { io = { "stdin", "stdout", "stderr" }, math = { "random" } } do
  local members = rawget(host.globals, library)
  for _, name in ipairs(type(members) == "table" and names or {}) do
    local member = rawget(members, name)
    if type(member) == "function" then
      references.visit_all(member, function(held)
        member = type(held) == "userdata" and held or member
      end)
    end
    IS_LUAS_OWN[type(member) == "userdata" and member] = true
  end
end

-- The first releases of Lua 5.4 keep the state of `warn` in a userdata, as the registry's first reference.
local warn_state = host.version == "Lua 5.4" and references.registry and rawget(references.registry, 3)
if type(warn_state) == "userdata" and not references.metatable_of(warn_state) then
  IS_LUAS_OWN[warn_state] = true
end

---@return table? ffi LuaJIT loads it before it makes any FFI data
local function loaded_ffi()
  return host.package.loaded and host.package.loaded.ffi
end

---@param block any
---@return integer? bytes in Lua's memory; nil for a light userdata, which is only an address, and for an FFI type
function blocks.bytes_of(block)
  if type(block) == "userdata" then
    if references.is_light(block) then
      return nil
    end
    return sizes.USERDATA + (references.userdata_bytes and references.userdata_bytes(block) or 0)
  end
  local ffi = loaded_ffi()
  if not ffi then
    return sizes.CDATA
  end
  -- An FFI type is FFI data too. We recognise one because `tonumber` gives its own type id.
  local number = tonumber(block)
  collector.note_garbage(number and CTYPE_BYTES or 0)
  if number and number == tonumber(ffi.typeof(block)) then
    return nil
  end
  return sizes.CDATA + (ffi.sizeof(block) or 0)
end

---A row of `scan` names its type by a table, usually the metatable. FFI types and nameless userdata have none to use,
---so each such name gets an empty table here.
---@type table<string, table>
local stand_ins = setmetatable({}, { __mode = "v" })

---@param pause? fun()
---@return table<table, string> names under which `luaL_newmetatable` has put metatables in the registry
local function registered_names(pause)
  local names, registry = {}, references.registry or {}
  parts.read(registry, pause, function(step)
    for key, value in step, registry do
      if type(key) == "string" and type(value) == "table" and not (names[value] and names[value] < key) then
        names[value] = key
      end
    end
  end)
  return names
end

---@param pause? fun()
---@return fun(block: any): table?, string? type_of gives a table that stands for the block's type, and the type's name
function blocks.classifier(pause)
  local registered = registered_names(pause)
  return function(block)
    local name, ffi = type(block), loaded_ffi()
    if name == "userdata" then
      local metatable = references.metatable_of(block)
      local own_name = type(metatable) == "table" and (rawget(metatable, "__name") or registered[metatable])
      if IS_LUAS_OWN[block] or rawequal(own_name, "_LOADLIB") then
        return nil -- The latter is Lua 5.1's handle of a C module.
      elseif type(own_name) == "string" then
        return metatable, own_name
      end
    elseif ffi then
      collector.note_garbage(CTYPE_BYTES)
      name = tostring(ffi.typeof(block)):match("^ctype<(.*)>$") or name
    end
    local stand_in = stand_ins[name] or {}
    stand_ins[name] = stand_in
    return stand_in, name
  end
end

return blocks
