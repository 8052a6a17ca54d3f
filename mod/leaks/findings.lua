-- Turns the rows of a search into findings: one for each cause, with its owner.

---@type fastclass.ModContext
local context = ...
local blame, read_clues = context.load("leaks/blame"), context.load("leaks/clues")
local find_mentions, mods = context.load("leaks/mentions"), context.load("mods")
local relays = context.load("blame/relays")

---@class fastclass.Finding
---@field count integer
---@field bytes number
---@field what string such as "torch" or "more entries"
---@field owner fastclass.Owner
---@field chain string
---@field key string the same for one cause in every census
---@field trail? fastclass.Trail for growth that can be watched

local findings = {}

---@param row table
---@param behind fun(code: function, task?: table): function
---@return fastclass.Clues
local function clues_of(row, behind)
  local clues = read_clues(row, behind)
  -- What a user of a shared file might mention: the leaked prefab, and the function that holds it.
  clues.labels = { row.name }
  for _, step in ipairs(row.steps) do
    local is_named_function = type(step.object) == "function"
      and step.relation == "field"
      and not step.is_data
    clues.labels[#clues.labels + 1] = is_named_function and step.source == clues.keeper and step.key or nil
  end
  return clues
end

---Makes the option `review` for a search. That function gathers the names and objects in the rows' clues, and finds
---out whose code mentions them.
---@param pause fun()
---@param is_wanted fun(row: table): boolean
---@return fun(rows: table[], functions: function[]) review
---@return fun(row: table): fastclass.Owner, string owner_of gives a row's owner and its cause, after the search
function findings.reviewer(pause, is_wanted)
  local names, objects, behind, mentions = {}, {}, relays.find().behind, nil
  local function review(rows, functions)
    for _, row in ipairs(rows) do
      local clues = is_wanted(row) and clues_of(row, behind)
      for _, list in ipairs(clues and { clues.names, clues.words, clues.keeper_mod and clues.labels } or {}) do
        for _, name in ipairs(list or {}) do
          names[name] = true
        end
      end
      for _, list in ipairs(clues and { clues.tables, clues.module } or {}) do
        for _, object in ipairs(list) do
          objects[object] = true
        end
      end
      pause()
    end
    mentions = find_mentions(functions, names, objects, pause)
  end

  return review,
    function(row)
      local clues = clues_of(row, behind)
      return blame.owner_of(clues, mentions), clues.cause
    end
end

---@param counts table<string, integer> by prefab
---@return string
local function prefabs_text(counts)
  local prefabs = {}
  for prefab in pairs(counts) do
    prefabs[#prefabs + 1] = prefab
  end
  table.sort(prefabs, function(first, second)
    return counts[first] > counts[second] or counts[first] == counts[second] and first < second
  end)
  if #prefabs > 3 then
    return ("%s, %s and %d other prefabs"):format(prefabs[1], prefabs[2], #prefabs - 2)
  end
  return table.concat(prefabs, ", ")
end

local GROWTH = {
  entries = "more entries",
  links = "more links in one chain",
  text = "longer string",
  data = "larger userdata",
}

---@param rows table[] largest first
---@param owner_of fun(row: table): fastclass.Owner, string
---@return fastclass.Finding[]
function findings.of_rows(rows, owner_of)
  local list, by_cause = {}, {}
  for _, row in ipairs(rows) do
    local owner, cause = owner_of(row)
    local key = table.concat(
      { owner.mods[1] and mods.title(owner.mods[1]) or "", owner.place or "", row.kind or "", cause },
      "\n"
    )
    local finding = by_cause[key]
    if not finding then
      finding = {
        count = 0,
        bytes = 0,
        owner = owner,
        chain = row.chain,
        what = GROWTH[row.kind],
        prefabs = {},
        key = key,
      }
      local grown = row.kind == "entries" and row.steps[#row.steps].object
      finding.trail = grown and { grown = grown } or nil
      by_cause[key], list[#list + 1] = finding, finding
    end
    finding.count, finding.bytes = finding.count + row.count, finding.bytes + row.bytes
    if row.name then
      finding.prefabs[row.name] = (finding.prefabs[row.name] or 0) + row.count
    end
  end
  for _, finding in ipairs(list) do
    finding.what = finding.what or prefabs_text(finding.prefabs)
  end
  return list
end

return findings
