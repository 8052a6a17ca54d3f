-- Names the owner of a leak from its clues, and says how sure that is.
--
-- - "certain": the mod's own code holds the objects, or is what piles up.
-- - "likely": the mod's code lies beside them, or no other code mentions the name under which they are kept.
-- - "possible": no other code mentions a word that is in them.

---@type fastclass.ModContext
local context = ...
local mods = context.load("mods")

---@class fastclass.Owner
---@field mods table[] empty for the game and for an unknown owner; several if they share the blamed file
---@field place? string
---@field certainty? "certain"|"likely"|"possible"
---@field hint? string for an unknown owner, a name to search the mods for
---@field is_game? boolean

local blame = {}

---@param found? table<table, string> mods, each with a place
---@return table? mod if there is exactly one
---@return string? place
local function only_mod(found)
  local mod, place = next(found or {})
  if mod and not next(found or {}, mod) then
    return mod, place
  end
end

---Looks for a name that exactly one mod mentions, and that the game does not.
---@param names string[]
---@param mentions fastclass.Mentions
---@return table? mod
---@return string? place
local function by_rare_name(names, mentions)
  for _, name in ipairs(names) do
    local mod, place = only_mod(mentions.names[name])
    if mod and not mentions.by_game[name] then
      return mod, place
    end
  end
end

---@param loader table the mod from whose folder it was loaded
---@param place string
---@param clues fastclass.Clues
---@param mentions fastclass.Mentions
---@return table[] mods all that ship or use the file, the likeliest culprit first
local function mods_sharing(loader, place, clues, mentions)
  local file, ships, sharing, scores = mods.required_file(place), {}, {}, {}
  if not file then
    return { loader }
  end
  for _, mod in ipairs(mods.shipping(place)) do
    ships[mod] = true
  end
  for order, mod in ipairs(mods.others()) do
    local uses, score = false, -order / 1000
    for _, object in ipairs(clues.module) do
      local held_at = (mentions.holders[object] or {})[mod]
      uses = uses or held_at ~= nil and mods.required_file(held_at) ~= file
    end
    for _, name in ipairs(clues.labels) do
      local mentioned_at = (mentions.names[name] or {})[mod]
      score = score + (mentioned_at and mods.required_file(mentioned_at) ~= file and 2 or 0)
    end
    if ships[mod] or uses then
      sharing[#sharing + 1], scores[mod] = mod, score + (uses and 1 or 0)
    end
  end
  -- If one of these mods registered the prefab that leaks, we name that mod alone.
  local at_work = mods.of_prefab(clues.labels[1] or false)
  if at_work and scores[at_work] then
    return { at_work }
  end
  table.sort(sharing, function(first, second)
    return scores[first] > scores[second]
  end)
  return sharing
end

---@param clues fastclass.Clues
---@param mentions fastclass.Mentions
---@return table? mod
---@return string? place
---@return string? certainty
local function best_suspect(clues, mentions)
  local named, named_at = by_rare_name(clues.names, mentions)
  if clues.contents and clues.has_functions then
    return mods.of_source(clues.contents), clues.contents, "certain"
  elseif clues.beside and mods.of_source(clues.beside) ~= clues.keeper_mod then
    return mods.of_source(clues.beside), clues.beside, "likely"
  elseif clues.keeper_mod and (clues.keeper_is_function or not named or named == clues.keeper_mod) then
    return clues.keeper_mod, clues.keeper, clues.is_indirect and "likely" or "certain"
  elseif named then
    return named, named_at, "likely"
  elseif clues.contents then
    return mods.of_source(clues.contents), clues.contents, "likely"
  end
  -- The table may be stored under a common name. If exactly one mod also has it as an upvalue, it is likely that mod's.
  for _, holder in ipairs(mentions.by_game[clues.names[1]] and {} or clues.tables) do
    local mod, place = only_mod(mentions.holders[holder])
    if mod then
      return mod, place, "likely"
    end
  end
  local mod, place = by_rare_name(clues.words, mentions)
  return mod, place, "possible"
end

---@param clues fastclass.Clues
---@param mentions fastclass.Mentions
---@return fastclass.Owner
function blame.owner_of(clues, mentions)
  local mod, place, certainty = best_suspect(clues, mentions)
  if mod and place then
    return { mods = mods_sharing(mod, place, clues, mentions), place = place, certainty = certainty }
  end
  -- A name that mods mention and the game does not is a hint. But if a function holds the objects, the name may be
  -- one of the game's local variables, which our search of string constants cannot see.
  for _, name in ipairs(mods.others()[1] and not clues.keeper_is_function and clues.names or {}) do
    if not mentions.by_game[name] and mentions.names[name] then
      return { mods = {}, hint = name }
    end
  end
  return { mods = {}, is_game = true, place = clues.keeper ~= "a global" and clues.keeper or nil }
end

---The owner of growth that `piles.lua` has counted, which has no chain to take clues from.
---@param mod? table
---@param place? string
---@param certainty "certain"|"likely"
---@return fastclass.Owner
function blame.owner_at(mod, place, certainty)
  if not (mod and place) then
    return { mods = {}, is_game = true, place = place }
  end
  local nothing = { module = {}, labels = {} } --[[@as any]]
  return { mods = mods_sharing(mod, place, nothing, nothing), place = place, certainty = certainty }
end

return blame
