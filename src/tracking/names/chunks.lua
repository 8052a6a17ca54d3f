-- Finds the chunk (the file or string of code) that a function was defined in, and its first line there.
--
-- A chunk that is loaded from a string without a name gets its whole text as its name. From Lua 5.2 on,
-- `debug.getinfo` returns a new copy of that text at each call, which adds up over thousands of functions. This
-- module keeps one copy for each chunk.
local collector = require("tracking.collector")
local excluded = require("tracking.search.excluded")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local getinfo = debug.getinfo

local chunks = {}

---Maps a key that identifies a chunk to a function from that chunk, whose chunk name is in `name_by_function`.
---@type table<string, function>
local function_by_key = excluded.add(setmetatable({}, { __mode = "v" }))

---@type table<function, string>
local name_by_function = excluded.add(setmetatable({}, { __mode = "k" }))

---@type table<function, integer>
local line_by_function = excluded.add(setmetatable({}, { __mode = "k" }))

---The size of a result of `debug.getinfo`.
local INFO_BYTES = 400

---Remembers only the chunk, so it suits a great many closures that are each asked about once.
---@param code function
---@return string? name of its chunk, or nil without the `debug` library
---@return integer? line
function chunks.look_up(code)
  if not getinfo then
    return nil
  end
  local info = getinfo(code, "S")
  local copy = info.source
  -- Lua would hash the whole name if it were the table key, so the key is the name's length and its two ends.
  -- Different chunks can get the same key, so we also compare the full names.
  local key = #copy .. copy:sub(1, 100) .. copy:sub(-100)
  local name = name_by_function[function_by_key[key]]
  if name ~= copy then
    function_by_key[key], name_by_function[code] = code, copy
    return copy, info.linedefined
  end
  collector.note_garbage(INFO_BYTES + (runtime.is_since_lua52 and #copy + 2 * #key or 0))
  return name, info.linedefined
end

---@param code function
---@return string? name of its chunk, or nil without the `debug` library
---@return integer? line
function chunks.definition_of(code)
  if not line_by_function[code] then
    name_by_function[code], line_by_function[code] = chunks.look_up(code)
  end
  return name_by_function[code], line_by_function[code]
end

return chunks
