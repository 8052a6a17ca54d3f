-- Writes a profile's totals in lines that fit the console.

---@type fastclass.ModContext
local context = ...
local console, mods = context.load("console"), context.load("mods")
local largest_first = context.load("profile/totals").largest_first

---The console must still show the line that said the profile had begun.
local LINES = console.LINES - 1
local PREFABS, MOST_FUNCTIONS, FEWEST_FUNCTIONS = 6, 5, 2
---The rough cost of collecting a kilobyte of garbage. It decides the order of the mods, and is in no printed figure.
local SECONDS_PER_KILOBYTE = 5e-6

---@param totals fastclass.Totals
---@param seconds number
---@return number
local function milliseconds_a_tick(totals, seconds)
  return seconds * 1000 / math.max(totals.ticks, 1)
end

---@param totals fastclass.Totals
---@param owner fastclass.Payer
---@return string
local function line_of(totals, owner)
  local account = totals:account_of(owner)
  local title = owner == "game" and "the game itself" or "not placed: native calls, and the collector"
  if type(owner) == "table" then
    local busiest = largest_first(account.by_function)[1]
    title = ("%s, %.2f ms of it in its own code%s"):format(
      mods.titles_with_folders(owner),
      milliseconds_a_tick(totals, account.own_seconds),
      mods.remark_on_copy(busiest and mods.place_of(busiest))
    )
  end
  return ("%7.2f ms  %s, %.0f KB a tick, worst tick %.1f ms"):format(
    milliseconds_a_tick(totals, account.seconds),
    title,
    account.kilobytes / math.max(totals.ticks, 1),
    account.worst_tick * 1000
  )
end

---@param totals fastclass.Totals
---@param field "by_function"|"by_prefab"
---@param name_of fun(key: any): string
---@return table<string, number> seconds of all owners together
local function sum_by_name(totals, field, name_of)
  local sums = {}
  for _, account in pairs(totals.accounts) do
    for key, seconds in pairs(account[field]) do
      local name = name_of(key)
      sums[name] = (sums[name] or 0) + seconds
    end
  end
  return sums
end

---@param totals fastclass.Totals
---@return string
local function line_of_prefabs(totals)
  local by_prefab, parts = sum_by_name(totals, "by_prefab", console.text), {}
  for position, prefab in ipairs(largest_first(by_prefab)) do
    local cost = milliseconds_a_tick(totals, by_prefab[prefab])
    parts[position] = position <= PREFABS and ("%s %.2f"):format(prefab, cost) or nil
  end
  return "Busiest prefabs, in ms a tick: " .. (parts[1] and table.concat(parts, ", ") or "none")
end

---@param totals fastclass.Totals
---@param limit integer
---@return string[]
local function lines_of_functions(totals, limit)
  local by_place, lines = sum_by_name(totals, "by_function", mods.place_of), {}
  for position, place in ipairs(largest_first(by_place)) do
    local form = position == 1 and "Busiest functions of mods: %s, %.2f ms"
      or "                           %s, %.2f ms"
    lines[position] = position <= limit
        and form:format(console.text(place), milliseconds_a_tick(totals, by_place[place]))
      or nil
  end
  return lines
end

---@param totals fastclass.Totals
---@param reason? string why the profile ended early
---@return string report
---@return string[] for_the_log a line for every mod, if the report has no room for them all
return function(totals, reason)
  local costs, mod_lines = {}, {}
  for owner, account in pairs(totals.accounts) do
    costs[owner] = type(owner) == "table" and account.seconds + account.kilobytes * SECONDS_PER_KILOBYTE
      or nil
  end
  for position, mod in ipairs(largest_first(costs)) do
    mod_lines[position] = line_of(totals, mod)
  end

  -- Five lines are always there: the heading, the prefabs, the table's heading, the game, and what is not placed.
  local shown = math.min(#mod_lines, LINES - 5 - FEWEST_FUNCTIONS)
  local lines = {
    ("fastclass: %d ticks took %.1f ms each in Lua%s"):format(
      totals.ticks,
      milliseconds_a_tick(totals, totals.seconds),
      reason and ". It ended early, as " .. reason or ""
    ),
    line_of_prefabs(totals),
  }
  for _, line in ipairs(lines_of_functions(totals, math.min(MOST_FUNCTIONS, LINES - 5 - shown))) do
    lines[#lines + 1] = line
  end
  local is_cut = shown < #mod_lines
  lines[#lines + 1] = is_cut and ("Time a tick, by owner; the log has all %d mods:"):format(#mod_lines)
    or "Time a tick, by owner:"
  lines[#lines + 1] = line_of(totals, "not placed")
  for position = 1, shown do
    lines[#lines + 1] = mod_lines[position]
  end
  lines[#lines + 1] = line_of(totals, "game")
  return table.concat(lines, "\n"), is_cut and mod_lines or {}
end
