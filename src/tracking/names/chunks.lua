-- Finds the chunk (the file or string of code) that a function was defined in, and its first line there.
--
-- A chunk that is loaded from a string without a name gets its whole text as its name. From Lua 5.2 on,
-- `debug.getinfo` returns a new copy of that text at each call, which adds up over thousands of functions. This
-- module keeps one copy for each chunk.
local collector = require("tracking.collector")
local excluded = require("tracking.search.excluded")
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---@type { chunk_key?: fun(code: function): string, integer }
local native = ...
local getinfo, setmetatable = host.debug.getinfo, host.setmetatable

---Whether `getinfo` copies a long chunk name. That began in Lua 5.2, as ephemerons did, so one test serves for both.
local COPIES_NAMES = runtime.has_ephemerons

local chunks = {}

---For each chunk, a function of it whose chunk name we already have. The values are weak so that an entry goes
---when its function does: a key can be a memory address, which Lua may then reuse for another chunk.
---@type table<string, function>
local function_by_key = excluded.add(setmetatable({}, { __mode = "v" }))

---@type table<function, string>
local name_by_function = excluded.add(setmetatable({}, { __mode = "k" }))

---@type table<function, integer>
local line_by_function = excluded.add(setmetatable({}, { __mode = "k" }))

---The native library tells chunks apart by address, so `getinfo` is called only for a new chunk.
---@param code function
---@return string name
---@return integer line
local function look_up_natively(code)
  ---@cast getinfo -nil
  local key, line = native.chunk_key(code)
  local name = name_by_function[function_by_key[key]]
  if not name then
    name, function_by_key[key] = getinfo(code, "S").source, code
  end
  return name, line
end

---Plain Lua has to call `getinfo` for every function. If we already have the same name, the new copy is dropped.
---@param code function
---@return string name
---@return integer line
local function look_up_in_lua(code)
  ---@cast getinfo -nil
  local info = getinfo(code, "S")
  local copy = info.source
  -- Hashing the whole text would be slow. Two chunks can have the same short key, so the names are compared too.
  local key = #copy .. copy:sub(1, 100) .. copy:sub(-100)
  local name = name_by_function[function_by_key[key]]
  if name ~= copy then
    name, function_by_key[key] = copy, code
  elseif COPIES_NAMES then
    collector.note_garbage(#copy)
  end
  return name, info.linedefined
end

local look_up = native.chunk_key and look_up_natively or look_up_in_lua

---@param code function
---@return string? name of its chunk, or nil without the `debug` library
---@return integer? line
function chunks.definition_of(code)
  if getinfo and not name_by_function[code] then
    name_by_function[code], line_by_function[code] = look_up(code)
  end
  return name_by_function[code], line_by_function[code]
end

return chunks
