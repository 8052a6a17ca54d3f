-- Reads a row of `fastclass.tracking` for what could point to an owner. `blame.lua` weighs what is found here.
--
-- Only the end of a chain matters. Going up from the leaked object, plain tables belong to whatever holds them. The
-- first thing that has code of its own, such as a function or an instance, is the *keeper*. What lies above the keeper
-- merely leads to it, and is not accused.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods, world = context.GLOBAL, context.load("mods"), context.load("leaks/world")

---@class fastclass.Clues
---@field keeper? string where the keeper's code is
---@field keeper_mod? table
---@field keeper_is_function? boolean
---@field is_indirect? boolean whether the keeper holds the game's own objects, which hold the leaked ones
---@field contents? string where the functions or instances in a growing table come from, if that is one mod
---@field has_functions? boolean whether the growing table holds functions, and not instances
---@field beside? string where the functions that lie beside the chain come from, if that is one mod
---@field names string[] the field and variable names below the keeper, from the leaked object up
---@field words string[] strings that most of the new entries have
---@field tables table[] the plain tables below the keeper
---@field module any[] what another mod would hold if it used the keeper's file
---@field labels string[] names that a user of the keeper's file might mention; `findings.lua` sets them
---@field cause string the same for rows that have one cause

---Larger tables are not searched for functions that lie beside the chain.
local MAX_NEIGHBOURS = 200

---@param holder table a plain table on the chain
---@return string? place of one of its functions, if they are all from one mod
local function place_of_neighbours(holder)
  local owner, place, count = nil, nil, 0
  for _, value in next, holder do
    count = count + 1
    if count > MAX_NEIGHBOURS then
      return nil
    elseif type(value) == "function" then
      place = mods.place_of(value)
      local mod = mods.of_source(place)
      if not mod or owner and owner ~= mod then
        return nil
      end
      owner = mod
    end
  end
  return place
end

---Gives the function that a relay calls; see `blame/relays.lua`.
---@alias fastclass.Behind fun(code: function, task?: table): function

---@param value any
---@param behind fastclass.Behind
---@return string? place
---@return boolean? is_function
local function code_in(value, behind)
  local fn = world.function_in(value, behind)
  if fn then
    return mods.place_of(fn), true
  end
  local class = type(value) == "table" and getmetatable(value)
  local constructor = type(class) == "table" and rawget(class, "_ctor")
  -- Mods wrap the constructors of the game's classes, so go by where the class was defined, and not its constructor.
  if type(constructor) == "function" then
    return context.tracking.source_of(class), false
  end
end

---Looks at the new entries of a growing table.
---@param samples { key: any, value: any }[]
---@param clues fastclass.Clues
---@param behind fastclass.Behind
local function read_samples(samples, clues, behind)
  local votes, word_counts = {}, {}
  for _, sample in ipairs(samples) do
    local words = {}
    for _, item in pairs({ sample.key, sample.value }) do
      local place, is_function = code_in(item, behind)
      local mod = place and mods.of_source(place)
      if mod then
        votes[mod] = (votes[mod] or 0) + 1
        if votes[mod] * 4 >= #samples * 3 then
          clues.contents, clues.has_functions = place, is_function
        end
      elseif type(item) == "string" then
        words[item] = true
      elseif type(item) == "table" and not getmetatable(item) then
        local key, value = next(item)
        for _ = 1, 8 do
          words[key or false], words[value or false] = true, true
          key, value = next(item, key)
        end
      end
    end
    for word in pairs(words) do
      word_counts[word] = type(word) == "string" and (word_counts[word] or 0) + 1 or nil
    end
  end
  for word, count in pairs(word_counts) do
    clues.words[#clues.words + 1] = count > 1 and count * 4 >= #samples * 3 and #word > 3 and word or nil
  end
  table.sort(clues.words)
end

---@param row table
---@return integer position of the nearest step that could be the keeper
local function first_candidate(row)
  local steps = row.steps
  if row.kind then
    return row.kind == "text" and #steps - 1 or #steps
  end
  -- A component or a brain is a part of its entity, so the question is what holds that.
  local position = #steps - 1
  if
    position > 1
    and steps[#steps].key == "inst"
    and steps[position].class
    and not world.is_entity(steps[position].object)
  then
    position = position - 1
  end
  return position
end

---@param step table
---@param below? table the step after it
---@param behind fastclass.Behind
---@return string? place of the step's code, if it has any
---@return table? mod
---@return boolean? is_function
local function code_of(step, below, behind)
  local environment, is_function = mods.of_environment(step.object), type(step.object) == "function"
  if environment then
    return "its environment", environment
  elseif rawequal(step.object, GLOBAL) then
    return "a global"
  end
  local place = below and below.frame_source or step.source
  local fn = (is_function or step.class) and world.function_in(step.object, behind)
  if fn and (mods.of_source(mods.place_of(fn)) or is_function and fn ~= step.object) then
    place = mods.place_of(fn)
  end
  return place, place and mods.of_source(place), is_function or place ~= step.source
end

---Suppose that a mod keeps a list of the game's actions, and each action holds an entity. The keeper is then the
---game's, but the leak is the mod's. So this looks above such a keeper for the owner of the list.
---@param steps table[]
---@param position integer of a keeper that is the game's
---@param behind fastclass.Behind
---@return string? place
---@return table? mod
local function owner_of_collection(steps, position, behind)
  if not (steps[position].class and steps[position].is_data) or world.is_entity(steps[position].object) then
    return nil
  end
  for above = position - 1, 1, -1 do
    local place, mod = code_of(steps[above], steps[above + 1], behind)
    if place then
      return place, mod
    end
  end
end

---@param row table
---@param behind fastclass.Behind
---@return fastclass.Clues
return function(row, behind)
  local steps, clues = row.steps, { names = {}, words = {}, tables = {}, module = {} }
  if row.samples then
    read_samples(row.samples, clues, behind)
  end

  local position = first_candidate(row)
  while position >= 1 do
    local step = steps[position]
    clues.keeper, clues.keeper_mod, clues.keeper_is_function = code_of(step, steps[position + 1], behind)
    if clues.keeper then
      break
    elseif type(step.object) == "table" and position < #steps then
      clues.beside = clues.beside or place_of_neighbours(step.object)
    end
    position = position - 1
  end
  if clues.keeper and not (clues.keeper_mod or row.kind) then
    local place, mod = owner_of_collection(steps, position, behind)
    if mod then
      clues.keeper, clues.keeper_mod, clues.keeper_is_function, clues.is_indirect = place, mod, false, true
    end
  end

  for below = #steps, position + 1, -1 do
    local step = steps[below]
    local is_name = type(step.key) == "string" and step.text ~= "[*]" and step.key:find("^[%a_][%w_]*$")
    clues.names[#clues.names + 1] = is_name and step.key or nil
    if type(step.object) == "table" and not step.class and (below < #steps or row.kind) then
      clues.tables[#clues.tables + 1] = step.object
    end
  end
  local file = clues.keeper_mod and mods.required_file(clues.keeper)
  if file then
    local name, keeper = file:match("^scripts/(.-)%.lua$") or file, steps[position].object
    local module = package.loaded[name] or package.loaded[name:gsub("/", ".")]
    clues.module[1] = type(keeper) == "function" and keeper or nil
    clues.module[#clues.module + 1] = type(module) == "table" and module or nil
  end

  -- The cause is the chain from the keeper down to the first collection, so all items of one collection share it.
  clues.cause = clues.keeper or ""
  for below = position + 1, #steps do
    if steps[below].is_data then
      break
    end
    clues.cause = clues.cause .. steps[below].text
  end
  return clues
end
