-- The lists of rows that tracking returns: their order, their difference, and what a report says beside them.
local excluded = require("tracking.search.excluded")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

---types/fastclass/tracking.lua explains the fields.
---@class fastclass.Row
---@field count integer
---@field source string
---@field name? string
---@field class? table
---@field bytes? integer
---@field chain? string
---@field is_merged? true whether it counts the instances of several metatables
---@field steps? table[]
---@field kind? "entries"|"text"|"data"|"links"
---@field samples? { key: any, value: any }[]

local rows = {}

---What `report` adds under a list.
---@type table<fastclass.Row[], string>
rows.notes = setmetatable({}, { __mode = "k" })

---What `report` says in place of an empty list: what was searched, and what was left out.
---@type table<fastclass.Row[], string>
rows.if_empty = setmetatable({}, { __mode = "k" })

---Raises at the caller of the public function, unless the value is a table.
---@param value any
---@param needed string
function rows.expect_table(value, needed)
  if type(value) ~= "table" then
    error(("expected %s, got %s"):format(needed, type(value)), 3)
  end
end

---@param number number
---@return integer nearest
function rows.whole(number)
  local rounded = number + 0.5 - (number + 0.5) % 1
  return math.tointeger and math.tointeger(rounded) or rounded
end

---@param list fastclass.Row[]
---@return fastclass.Row[] list largest first, and unseen by later searches
function rows.finished(list)
  local text_of = {}
  for _, row in ipairs(list) do
    text_of[excluded.add(row)] = (row.name or "") .. row.source .. (row.chain or "")
  end
  table.sort(list, function(a, b)
    if a.count ~= b.count then
      return a.count > b.count
    end
    return text_of[a] < text_of[b]
  end)
  return excluded.add(list)
end

---@param before fastclass.Row[]
---@param after fastclass.Row[]
---@return fastclass.Row[]
function rows.diff(before, after)
  rows.expect_table(before, "the rows of an earlier census() or scan()")
  rows.expect_table(after, "the rows of a later census() or scan()")
  -- A row for many nameless metatables has one of them as its class, and maybe another the next time.
  local earlier, by_source, growth = {}, {}, {}
  for _, row in ipairs(before) do
    earlier[row.class or error("expected rows of census() or scan(), which have a class", 2)] = row
    by_source[row.source] = row.is_merged and row or by_source[row.source]
  end
  for _, row in ipairs(after) do
    local old = earlier[row.class] or row.is_merged and by_source[row.source] or { count = 0, bytes = 0 }
    if row.count > old.count then
      local bytes = row.bytes and old.bytes and row.bytes - old.bytes
      growth[#growth + 1] = {
        class = row.class,
        name = row.name,
        source = row.source,
        count = row.count - old.count,
        bytes = bytes,
      }
    end
  end
  rows.if_empty[growth] = ("Nothing has more instances than before, among %d classes and types.\n"):format(
    #after
  ) .. "Left out: strings, functions and tables without a metatable. grown() compares those, between two scans."
  return rows.finished(growth)
end

---@param value any
---@return string text on one line
function rows.cell(value)
  return value == nil and "" or (tostring(value):gsub("%c", " "))
end

return rows
