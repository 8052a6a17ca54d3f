-- Draws a grid of ratios as an SVG bar chart: a group for each row, and a bar for each column.
local COLOURS = { "#0072b2", "#56b4e9", "#009e73", "#e69f00", "#d55e00", "#cc79a7", "#777777" }
local LEFT, TOP, UNIT, BAR, GAP, LIMIT = 120, 64, 120, 5, 10, 5

return function(grid)
  local parts = {}
  local function add(template, ...)
    parts[#parts + 1] = template:format(...)
  end
  local group = #grid.columns * BAR + GAP
  local width, bottom = LEFT + LIMIT * UNIT + 20, TOP + #grid.rows * group
  add(
    '<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">',
    width,
    bottom + 24
  )
  add('<rect width="100%%" height="100%%" fill="white"/>')
  add('<text x="%d" y="20" font-size="15">Times faster than class.lua</text>', LEFT)
  for position, column in ipairs(grid.columns) do
    local x = LEFT + (position - 1) * 80
    add('<rect x="%d" y="34" width="10" height="10" fill="%s"/>', x, COLOURS[position])
    add('<text x="%d" y="43">%s</text>', x + 14, column)
  end
  for ratio = 0, LIMIT do
    local x = LEFT + ratio * UNIT
    add('<path d="M%d %d V%d" stroke="%s"/>', x, TOP - GAP, bottom, ratio == 1 and "black" or "#ddd")
    add('<text x="%d" y="%d" text-anchor="middle">%dx</text>', x, bottom + 16, ratio)
  end
  for line, row in ipairs(grid.rows) do
    local y = TOP + (line - 1) * group
    add('<text x="%d" y="%.0f" text-anchor="end">%s</text>', LEFT - 8, y + group / 2, row)
    for position, column in ipairs(grid.columns) do
      local length = math.min(grid.cells[row][column] or 0, LIMIT) * UNIT
      add(
        '<rect x="%d" y="%d" width="%.0f" height="%d" fill="%s"/>',
        LEFT,
        y + (position - 1) * BAR,
        length,
        BAR,
        COLOURS[position]
      )
    end
  end
  add("</svg>\n")
  return table.concat(parts, "\n")
end
