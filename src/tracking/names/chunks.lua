-- Says in which chunk, and on which line, a function was defined.
--
-- The name of a chunk that was loaded from a string is its whole text, and from Lua 5.2 on `debug.getinfo` makes a
-- new copy of it at each call. Here all the functions of a chunk share one copy.
local collector = require("tracking.collector")
local excluded = require("tracking.search.excluded")
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---@type { chunk_key?: fun(code: function): string, integer }
local native = ...
local getinfo, setmetatable = host.debug.getinfo, host.setmetatable

---Lua 5.2 brought both ephemerons and long strings that are not interned.
local COPIES_NAMES = runtime.has_ephemerons

local chunks = {}

---One function of each chunk. A key may be an address, which is that chunk's only while the function is alive.
---@type table<string, function>
local function_by_key = excluded.add(setmetatable({}, { __mode = "v" }))

---@type table<function, string>
local name_by_function = excluded.add(setmetatable({}, { __mode = "k" }))

---@type table<function, integer>
local line_by_function = excluded.add(setmetatable({}, { __mode = "k" }))

---@param code function
---@return string? name of its chunk, or nil without the `debug` library
---@return integer? line
function chunks.definition_of(code)
  if name_by_function[code] or not getinfo then
    return name_by_function[code], line_by_function[code]
  end
  local key, line, copy
  if native.chunk_key then
    key, line = native.chunk_key(code)
  else
    -- Plain Lua cannot avoid the copy, but can drop it. This key is quick to hash, and two chunks may share it.
    local info = getinfo(code, "S")
    copy, line = info.source, info.linedefined
    key = #copy .. copy:sub(1, 100) .. copy:sub(-100)
  end
  local name = name_by_function[function_by_key[key]]
  if not name or copy and copy ~= name then
    name, function_by_key[key] = copy or getinfo(code, "S").source, code
  elseif copy and COPIES_NAMES then
    collector.note_garbage(#copy)
  end
  name_by_function[code], line_by_function[code] = name, line
  return name, line
end

return chunks
