-- Writes measured ratios as tables: all to build/SUITE.md, and the chosen rows and columns of some to
-- docs/performance.md, between <!-- NAME --> and <!-- end -->.
--
--   lua benches/publish.lua SUITE FIGURES     FIGURES has "LUA ENGINE WORKLOAD CONTENDER RATIO" lines
local chart = require("benches.chart")
local read = require("lua_tests.support.originals").read

local PAGE, CHART = "docs/performance.md", "docs/performance.svg"
local PROGRAM_COLUMNS = { heap = "The heap", mimalloc = "mimalloc", memory = "Peak memory with the heap" }
local SEARCH_COLUMNS = {
  memory = "Extra memory",
  seconds = "Seconds",
  scaling = "Time against a tenth of the size",
  step = "Longest step",
}
local suite = arg[1]

local function write(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text))
  assert(file:close())
end

local function new_grid()
  return { rows = {}, columns = {}, cells = {} }
end

local function put(grid, row, column, figure)
  for labels, label in pairs({ [grid.rows] = row, [grid.columns] = column }) do
    if not labels[label] then
      labels[label], labels[#labels + 1] = true, label
    end
  end
  grid.cells[row] = grid.cells[row] or {}
  grid.cells[row][column] = figure
end

local function markdown(grid)
  local lines =
    { "| | " .. table.concat(grid.columns, " | ") .. " |", "|---" .. ("|--:"):rep(#grid.columns) .. "|" }
  for _, row in ipairs(grid.rows) do
    local cells = {}
    for position, column in ipairs(grid.columns) do
      local figure = grid.cells[row][column]
      cells[position] = type(figure) == "number" and ("%.2f"):format(figure) or figure or "–"
    end
    lines[#lines + 1] = ("| %s | %s |"):format(row, table.concat(cells, " | "))
  end
  return table.concat(lines, "\n")
end

-- The sweep and the heap's programs are published as summaries, with a row for each Lua and engine.
local function summarise(lines)
  local grid, rows = new_grid(), {}
  for line in lines do
    local lua, engine, workload, ratio = line:match("(%S+) (%S+) (%S+) %S+ (%S+)")
    local name = lua
    if suite == "sweep" then
      name = engine == "heap" and lua .. ", with the heap" or ("%s, `%s`"):format(lua, engine)
    end
    local row, named = rows[name] or { logarithms = 0 }, ("%.2f, %s"):format(tonumber(ratio), workload)
    rows[name] = row
    if workload == "enemies" then
      put(grid, name, "5,000 enemies", tonumber(ratio))
    else
      -- The workloads come from best to worst.
      row[#row + 1], row.logarithms = tonumber(ratio), row.logarithms + math.log(tonumber(ratio))
      row.best = row.best or named
      if suite == "heap" then
        put(grid, name, "Median", (row[math.ceil(#row / 2)] + row[math.floor(#row / 2) + 1]) / 2)
      else
        put(grid, name, "Geometric mean", math.exp(row.logarithms / #row))
      end
      put(grid, name, "Lowest", named)
      put(grid, name, "Highest", row.best)
    end
  end
  return grid
end

local grids, default_engine, lines = {}, {}, io.lines(arg[2])
if suite == "sweep" or suite == "heap" then
  grids[suite], lines = summarise(lines), function() end
end
for line in lines do
  local lua, engine, workload, contender, ratio = line:match("(%S+) (%S+) (%S+) (%S+) (%S+)")
  default_engine[lua] = default_engine[lua] or engine
  local name, row, column, figure = suite, workload, lua, tonumber(ratio)
  if engine ~= default_engine[lua] then
    name, column = contender == "fastclass" and "engines", lua .. " " .. engine
  elseif contender == "floor" then
    name = "floor"
  elseif suite == "trace_limit" then
    row, column, figure = workload:gsub("_", " "), lua .. ", " .. contender, ratio
  elseif suite == "programs" then
    row, column = ("%s on %s"):format(workload, lua), PROGRAM_COLUMNS[contender]
  elseif suite == "searches" then
    row, column = workload:gsub("_", " "), SEARCH_COLUMNS[contender]
  elseif suite == "ecs_scale" then
    figure = 1 / figure
  elseif contender ~= "fastclass" then
    -- Here fastclass is the baseline, and every table says how many times faster fastclass is.
    row, figure = workload .. ", " .. contender, 1 / figure
  end
  if name then
    grids[name] = grids[name] or new_grid()
    put(grids[name], row, column, figure)
  end
end

-- The manual has three Luas, and calls OpenResty's build LuaJIT. Rows and columns that match these are left out.
local LEFT_OUT = {
  "^5%.[235]",
  "^luajit",
  "_100k",
  "^raw_set",
  "^absent_read",
  "^temporary",
  "^replace_%l+_%l+,",
  "^replace_pooled, [ce]",
  "^query,",
  "^quick_",
  "^legacy_",
  "^method_call",
  "^20k_small",
  "^props_instances",
}

local function chosen(grid)
  local function title_of(label)
    for _, pattern in ipairs(LEFT_OUT) do
      if label:find(pattern) then
        return nil
      end
    end
    return (label:gsub("^openresty", "LuaJIT"))
  end
  local shown = new_grid()
  for _, row in ipairs(grid.rows) do
    for _, column in ipairs(grid.columns) do
      if title_of(row) and title_of(column) then
        put(shown, title_of(row), title_of(column), grid.cells[row][column])
      end
    end
  end
  return shown
end

local page, all = read(PAGE), {}
for name, grid in pairs(grids) do
  all[#all + 1] = ("## %s\n\n%s\n"):format(name, markdown(grid))
  page = page:gsub("(<!%-%- " .. name .. " %-%->\n).-(<!%-%- end %-%->)", function(opening, closing)
    return opening .. markdown(chosen(grid)) .. "\n" .. closing
  end)
end
table.sort(all)
write("build/" .. suite .. ".md", table.concat(all, "\n"))
write(PAGE, page)
if suite == "class" then
  write(CHART, chart(chosen(grids.class)))
end
