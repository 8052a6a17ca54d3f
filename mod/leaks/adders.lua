-- Finds the mod behind growth in the game's own things, by watching for some seconds who adds to it.
--
-- A mod may spawn the game's prefab and forget it, pile up tasks that have the game's function, or fill one of the
-- game's tables. No chain then leads through that mod. But the leak is still growing, and the mod is on the stack when it does.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods, relays = context.GLOBAL, context.load("mods"), context.load("blame/relays")
local new_blame, world, Wrappers =
  context.load("blame/stack"), context.load("leaks/world"), context.load("wrappers")
local safely = context.safely

local SECONDS = 12
---To be named, a mod must have made at least this many of the additions and this part of them all. What it added to
---must also have grown by half as many, as a mod that takes away what it adds has no leak.
local LEAST_ADDITIONS, LEAST_PART = 2, 0.75
---Reading the stack takes time, so only this many additions to one thing are looked at.
local MOST_ADDITIONS = 2000

---What a finding is about. It has one of these fields.
---@class fastclass.Trail
---@field prefab? string of the entities that pile up
---@field place? string of the function whose tasks or listeners pile up
---@field grown? table

---@class fastclass.Additions
---@field count integer
---@field verdicts table<any, fastclass.Verdict> by the key of each addition

---@class fastclass.Stakeout
---@field tables table<table, fastclass.Additions>
---@field places table<string, fastclass.Additions>

---Until the result is called, notes who adds a key to one of the tables, or schedules one of the functions.
---@param stakeout fastclass.Stakeout
---@return fun() undo
local function begin(stakeout)
  local blame, behind, wrappers, is_over = new_blame(), relays.find().behind, Wrappers.new(), false
  local function note(additions, key)
    if not is_over and additions and additions.count < MOST_ADDITIONS then
      additions.count = additions.count + 1
      additions.verdicts[key or additions.count] = blame()
    end
  end

  local metatable = {}
  function metatable.__newindex(grown, key, value)
    rawset(grown, key, value)
    if value ~= nil then
      safely(note, stakeout.tables[grown], key)
    end
  end
  for grown in next, stakeout.tables do
    if not getmetatable(grown) then
      setmetatable(grown, metatable)
    end
  end
  -- On Lua 5.1, table.insert does not call `__newindex`.
  wrappers:install(rawget(GLOBAL, "table"), "insert", function(insert, list, ...)
    if stakeout.tables[list] then
      safely(note, stakeout.tables[list], #list + 1)
    end
    return insert(list, ...)
  end)

  local places = setmetatable({}, { __mode = "k" })
  local function note_scheduling(...)
    for position = 1, select("#", ...) do
      local code = select(position, ...)
      if type(code) == "function" then
        places[code] = places[code] or mods.place_of(behind(code))
        return note(stakeout.places[places[code]])
      end
    end
  end
  -- An entity's method calls the scheduler's with the same function, which must count once.
  local outer_call
  local function after_scheduling(...)
    outer_call = nil
    return ...
  end
  for _, holder in ipairs(next(stakeout.places) and relays.schedulers() or {}) do
    for _, name in ipairs(relays.SCHEDULING) do
      wrappers:install(holder, name, function(schedule, ...)
        if not outer_call then
          safely(note_scheduling, ...)
        end
        outer_call = name
        return after_scheduling(schedule(...))
      end)
    end
  end

  return function()
    -- A copy that the game has made of a table may have the metatable too.
    is_over, metatable.__newindex = true, nil
    wrappers:remove_all()
    for grown in next, stakeout.tables do
      if getmetatable(grown) == metatable then
        setmetatable(grown, nil)
      end
    end
  end
end

---@param trail fastclass.Trail
---@param stakeout fastclass.Stakeout
---@return fastclass.Verdict[] verdicts for those of the additions that are still there
local function lasting_additions(trail, stakeout)
  local holder, list = trail.grown or trail.prefab and world.entities(), {}
  for key, verdict in next, (holder and stakeout.tables[holder] or stakeout.places[trail.place]).verdicts do
    local value = not holder or rawget(holder, key)
    local is_there = value ~= nil and (not trail.prefab or world.prefab_of(value) == trail.prefab)
    list[#list + 1] = is_there and verdict or nil
  end
  return list
end

---@param verdicts fastclass.Verdict[]
---@param gain number
---@return fastclass.Owner?
local function owner_among(verdicts, gain)
  local votes = {}
  for _, verdict in ipairs(verdicts) do
    local owner = verdict.owner
    votes[owner] = (votes[owner] or 0) + 1
  end
  for _, verdict in ipairs(verdicts) do
    local owner = verdict.owner
    if
      type(owner) == "table"
      and votes[owner] >= math.max(LEAST_ADDITIONS, #verdicts * LEAST_PART)
      and gain >= math.max(LEAST_ADDITIONS, votes[owner] / 2)
    then
      return {
        mods = owner,
        place = verdict.code and mods.place_of(verdict.code) or owner[1].MODROOT,
        certainty = "likely",
      }
    end
  end
end

---@param source table
---@return integer
local function count_entries(source)
  local count = 0
  for _ in next, source do
    count = count + 1
  end
  return count
end

---Gives an owner to those findings that have no one mod, if one is seen adding to them.
---@param findings fastclass.Finding[]
---@param job fastclass.Job
---@param count_piles fun(): table<string, fastclass.Pile>
return function(findings, job, count_piles)
  local watched, stakeout, has_piles = {}, { tables = {}, places = {} }, false
  for _, finding in ipairs(mods.others()[1] and findings or {}) do
    local trail = #finding.owner.mods ~= 1 and finding.trail
    if trail then
      local index = trail.place and stakeout.places or stakeout.tables
      index[trail.place or trail.grown or world.entities()] = { count = 0, verdicts = {} }
      watched[#watched + 1], has_piles = finding, has_piles or not trail.grown
    end
  end
  if not watched[1] then
    return
  end

  local function measure()
    local piles, sizes = has_piles and count_piles() or {}, {}
    for _, finding in ipairs(watched) do
      local grown = finding.trail.grown
      sizes[finding] = grown and count_entries(grown) or piles[finding.key] and piles[finding.key].count or 0
    end
    return sizes
  end
  local before = measure()
  job.wait(SECONDS, begin(stakeout))
  local after = measure()
  for _, finding in ipairs(watched) do
    local gain = after[finding] - before[finding]
    finding.owner = owner_among(lasting_additions(finding.trail, stakeout), gain) or finding.owner
  end
end
