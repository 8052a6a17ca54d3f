-- Reads a large table in parts, with a pause after each.
--
-- During a pause the program may add keys. Lua may then rearrange the table, and `next` would skip or repeat entries.
-- So we start again if the last keys that were read are no longer in the same order, or if a second count of the
-- entries is not about the same.
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local parts = {
  ---A table of up to this many entries is read without a pause.
  SIZE = 4000,
}

local KEYS_CHECKED, TOLERANCE, MOST_ATTEMPTS = 16, 0.001, 3

---`for key, value in step, source` gives the entries of one part. If `is_first`, forget any earlier parts.
---@alias fastclass.ReadPart fun(step: function, is_first: boolean)

---@param source table
---@return boolean
local function is_large(source)
  local count = 0
  for _ in next, source do
    count = count + 1
    if count > parts.SIZE then
      return true
    end
  end
  return false
end

---@param source table
---@param pause fun()
---@param read fastclass.ReadPart
---@return integer? entries nil if the table was rearranged meanwhile
local function attempt(source, pause, read)
  local keys, values, size, position, entries = {}, {}, 0, 0, 0

  local function copy_next_part()
    for earlier = entries == 0 and size or size - KEYS_CHECKED, size - 1 do
      if not rawequal(next(source, keys[earlier]), keys[earlier + 1]) then
        return false
      end
    end
    local last_key = keys[size]
    size, position = 0, 0
    for key, value in next, source, last_key do
      size = size + 1
      keys[size], values[size] = key, value
      if size == parts.SIZE then
        break
      end
    end
    return true
  end

  local function step()
    position = position + 1
    if position <= size then
      return keys[position], values[position]
    end
  end

  repeat
    -- `next` raises for a key that is gone.
    local succeeded, is_in_order = pcall(copy_next_part)
    if not (succeeded and is_in_order) then
      return nil
    end
    read(step, entries == 0)
    entries = entries + size
    pause()
  until size < parts.SIZE
  return entries
end

---@param source table
---@param pause? fun()
---@param read fastclass.ReadPart
function parts.read(source, pause, read)
  if pause and is_large(source) then
    for _ = 1, MOST_ATTEMPTS do
      local entries = attempt(source, pause, read)
      local recounted = entries and attempt(source, pause, function() end)
      if recounted and math.abs(recounted - entries) <= entries * TOLERANCE then
        return
      end
    end
  end
  read(next, true)
end

return parts
