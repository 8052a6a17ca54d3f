-- Writes findings as text: a row for each, and then a summary that fits the console.

---@type fastclass.ModContext
local context = ...
local console, mods = context.load("console"), context.load("mods")

local report = {}

---@param owner fastclass.Owner
---@return string
local function title_of(owner)
  if owner.is_game then
    return "the game"
  end
  local titles = {}
  for position, mod in ipairs(owner.mods) do
    titles[position] = mods.title(mod)
  end
  return titles[2] and "one of " .. table.concat(titles, ", ") or titles[1] or "owner unknown"
end

---@param owner fastclass.Owner
---@return string
function report.owner_text(owner)
  if owner.hint then
    return ('owner unknown, search the mods for "%s"'):format(console.text(owner.hint))
  end
  local place = owner.place and console.text(owner.place)
  return title_of(owner)
    .. (owner.mods[2] and ", which share " or place and ", " or "")
    .. (place or "")
    .. mods.remark_on_copy(owner.place)
end

---@param finding fastclass.Finding
---@return string
local function remarks_on(finding)
  local certainty = finding.owner.mods[2] and "the likeliest first" or finding.owner.certainty
  return ("(%s%s)"):format(certainty and certainty .. "; " or "", console.size(finding.bytes))
end

---Findings that name a mod come first, then those of unknown owners, then the game's. Within each, the largest.
---@param findings fastclass.Finding[]
local function sort(findings)
  local function rank(finding)
    return finding.owner.mods[1] and 1 or finding.owner.is_game and 3 or 2
  end
  table.sort(findings, function(first, second)
    if rank(first) ~= rank(second) then
      return rank(first) < rank(second)
    elseif first.bytes ~= second.bytes then
      return first.bytes > second.bytes
    end
    return first.chain .. first.what < second.chain .. second.what
  end)
end

---A line for each owner, with its largest finding.
---@param findings fastclass.Finding[] in order
---@param heading string
---@return string[]
local function summary_of(findings, heading)
  local owners, by_title = {}, {}
  for _, finding in ipairs(findings) do
    local title = title_of(finding.owner)
    if not by_title[title] then
      by_title[title] = { title = title, largest = finding, others = -1, bytes = 0 }
      owners[#owners + 1] = by_title[title]
    end
    by_title[title].others, by_title[title].bytes =
      by_title[title].others + 1, by_title[title].bytes + finding.bytes
  end

  local lines = { heading .. (findings[1].owner.mods[1] and ", by owner:" or ", and no mod is named:") }
  for position, owner in ipairs(owners) do
    if #lines == console.LINES - 1 and position < #owners then
      lines[#lines + 1] = ("  and %d more owners, which the rows above have"):format(#owners - position + 1)
      break
    end
    local largest = owner.largest
    local rest = owner.others > 0
        and (", and %d more for %s in all"):format(owner.others, console.size(owner.bytes))
      or ""
    lines[#lines + 1] = ("  %s: %d %s %s%s"):format(
      owner.title,
      largest.count,
      console.text(largest.what),
      remarks_on(largest),
      rest
    )
  end
  return lines
end

---@param heading string
---@param findings fastclass.Finding[]
---@param limit number the most rows
---@return string
function report.text(heading, findings, limit)
  if not findings[1] then
    return heading
  end
  sort(findings)
  local lines = { heading }
  for position = 1, math.min(#findings, limit) do
    local finding = findings[position]
    lines[#lines + 1] = ("%6d %s: %s %s"):format(
      finding.count,
      console.text(finding.what),
      report.owner_text(finding.owner),
      remarks_on(finding)
    )
    lines[#lines + 1] = "         " .. finding.chain:gsub("%c", " ")
  end
  lines[#lines + 1] = #findings > limit and ("and %d more"):format(#findings - limit) or nil
  return table.concat(lines, "\n")
    .. "\n"
    .. table.concat(summary_of(findings, "fastclass: in summary"), "\n")
end

return report
