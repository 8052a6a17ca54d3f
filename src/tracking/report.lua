-- `report`: rows as a table of text.
local rows = require("tracking.rows")

---@param list fastclass.Row[]|fastclass.Row
---@param limit? integer
---@return string
return function(list, limit)
  rows.expect_table(list, "the rows of census(), scan(), diff(), leaks() or grown()")
  if limit ~= nil and not (type(limit) == "number" and limit >= 0) then
    error("expected the most rows to show, as a number that is not negative", 2)
  end
  if list.count then
    list = { list }
  elseif not list[1] then
    return table.concat({ rows.if_empty[list] or "There are no rows.", rows.notes[list] }, "\n")
  end
  local first, shown = list[1], {}
  for position, row in ipairs(list) do
    rows.expect_table(row, "a row")
    shown[position] = position <= (limit or position) and row or nil
  end

  local columns = {}
  for _, key in ipairs({ "count", "bytes", "name", "source", "chain" }) do
    columns[#columns + 1] = (first[key] or key == "count" or key == "source") and key or nil
  end
  local heading = { count = "count", bytes = "bytes", name = "class", source = "source", chain = "chain" }
  heading.name = first.chain and "name" or heading.name
  table.insert(shown, 1, heading)

  local lines = {}
  for place, key in ipairs(columns) do
    local width = 0
    for _, row in ipairs(place < #columns and shown or {}) do
      width = #rows.cell(row[key]) > width and #rows.cell(row[key]) or width
    end
    for position, row in ipairs(shown) do
      local text = rows.cell(row[key])
      local padding = (" "):rep(width - #text)
      text = (key == "count" or key == "bytes") and padding .. text or text .. padding
      lines[position] = place == 1 and text or lines[position] .. "  " .. text
    end
  end
  lines[#lines + 1] = #list >= #shown and ("and %d more"):format(#list - #shown + 1) or nil
  lines[#lines + 1] = rows.notes[list]
  return table.concat(lines, "\n")
end
