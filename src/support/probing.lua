-- Compares a game's own class function with ours, before `install` replaces it: one experiment runs on each, and
-- notes what it sees.

---Notes one observation: a few words about it, and then the values that were seen.
---@alias fastclass.Note fun(aspect: string, ...: any)

local probing = {}

---@param source any
---@return string keys sorted, such as "{a, b}", or the type of anything but a table
function probing.keys_of(source)
  if type(source) ~= "table" then
    return type(source)
  end
  local keys = {}
  for key in next, source do
    keys[#keys + 1] = tostring(key)
  end
  table.sort(keys)
  return "{" .. table.concat(keys, ", ") .. "}"
end

---@param experiment fun(subject: any, note: fastclass.Note)
---@param subject any
---@return string[] notes
local function observe(experiment, subject)
  local notes = {}
  local succeeded, problem = pcall(experiment, subject, function(...)
    local words = { ... }
    for position = 1, select("#", ...) do
      words[position] = tostring(words[position])
    end
    notes[#notes + 1] = table.concat(words, " ")
  end)
  notes[#notes + 1] = succeeded and "nothing fails" or "a test fails with " .. tostring(problem)
  return notes
end

---@param experiment fun(subject: any, note: fastclass.Note)
---@param theirs any
---@param ours any
---@return string? their_note the first that differs, if any does
---@return string? our_note
function probing.first_difference(experiment, theirs, ours)
  local expected, found = observe(experiment, ours), observe(experiment, theirs)
  for position, note in ipairs(expected) do
    if found[position] ~= note then
      return found[position], note
    end
  end
end

return probing
