-- Says who is to be charged for the running stack, whether for time or for what it adds to a leak.
--
-- It is the nearest mod on the stack that runs its own code or chose its call; `passing.lua` has the rules for that. A
-- file that several mods ship belongs to the mod that called it. With no such mod, it is the mod whose prefab is at work,
-- and otherwise the game.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods, upvalues = context.GLOBAL, context.load("mods"), context.require("support.upvalues")
local is_passing_on, read_names, relays =
  context.load("blame/passing"), context.load("blame/names"), context.load("blame/relays")

---We read at most this many frames of a stack, and this many locals of a frame.
local MAX_FRAMES, MAX_LOCALS = 80, 24
local DETAILS = pcall(debug.getinfo, 1, "t") and "fnt" or "fn"

---@class fastclass.Verdict
---@field owner table[]|"game" one mod, or those that share a file; the same list each time
---@field code? function the owner's function that chose
---@field is_own_code? boolean whether that, and not the game's code, was running
---@field prefab? string of the entity at work
---@field has_scripts? boolean whether any of the game's or a mod's code is on the stack

---Keeps one list for each set of mods, so that a list can be compared, or used as a key.
---@type table<string, table[]>
local lists = {}

---@param owners table[]
---@return table[]
local function as_owner(owners)
  local key = ""
  for _, mod in ipairs(owners) do
    key = key .. mod.MODROOT
  end
  lists[key] = lists[key] or owners
  return lists[key]
end

---@return fun(code: function): table[]|"game"|"host"|"native"|"ours" owner_of "host" is Lua that is no file of the game
local function new_owner_lookup()
  local by_function, by_place = setmetatable({}, { __mode = "k" }), {}
  return function(code)
    if not by_function[code] then
      local info, place = debug.getinfo(code, "S"), mods.place_of(code)
      by_place[place] = by_place[place]
        or info.what == "C" and "native"
        or mods.is_own(info.source) and "ours"
        or mods.of_source(place) and as_owner(mods.shipping(place))
        or place:find("^scripts/") and "game"
        or "host"
      by_function[code] = by_place[place]
    end
    return by_function[code]
  end
end

---A task's function need not take its entity as an argument. The scheduler then still has the task in a local.
---@param level integer of the scheduler's frame, counted from the caller
---@return table? entity
local function entity_of_task(level)
  for position = 1, MAX_LOCALS do
    local _, task = debug.getlocal(level + 1, position)
    if type(task) == "table" and rawget(task, "fn") then
      return rawget(task, "inst") or (rawget(GLOBAL, "Ents") or {})[rawget(task, "id") or false]
    end
  end
end

---@param owner_of fun(code: function): any
---@param is_detailed boolean
---@return fastclass.Frame[] frames without native functions and our own
---@return boolean has_mod
---@return boolean has_game
local function read_frames(owner_of, is_detailed)
  local frames, has_mod, has_game, last_owner = {}, false, false, nil
  for level = 2, MAX_FRAMES do
    local frame = debug.getinfo(level, is_detailed and DETAILS or "f") --[[@as any]]
    if not frame then
      break
    end
    -- Lua 5.1 leaves a frame without a function in the place of a tail call.
    local owner = frame.func and owner_of(frame.func)
    if not owner and frames[1] and last_owner ~= "ours" then
      frames[#frames].istailcall = true
    elseif owner and owner ~= "native" and owner ~= "ours" then
      frame.owner, frame.first = owner == "host" and "game" or owner, select(2, debug.getlocal(level, 1))
      frame.entity = is_detailed and frames[1] and frames[#frames].name == "fn" and entity_of_task(level)
        or nil
      frames[#frames + 1], has_mod, has_game =
        frame, has_mod or frame.owner ~= "game", has_game or owner == "game"
    end
    last_owner = owner or last_owner
  end
  return frames, has_mod, has_game
end

---@param frames fastclass.Frame[]
---@return table? entity the first argument, or its `inst`, of the outermost function that has one
local function entity_at_work(frames)
  local EntityScript = rawget(GLOBAL, "EntityScript")
  for position = #frames, 1, -1 do
    local first = frames[position].entity or frames[position].first
    first = type(first) == "table" and (rawget(first, "inst") or first)
    if first and rawequal(getmetatable(first), EntityScript or false) then
      return first
    end
  end
end

---@param known fastclass.Knowledge
---@param frame fastclass.Frame
---@param native? function
---@return boolean is_wrapper whether the frame has taken the place of the native function that it has just called
local function wraps_native(known, frame, native)
  if native and not known.names.of[native] and known.names.is_in_game(frame.func) then
    for _, _, value in upvalues.each(frame.func) do
      if rawequal(value, native) then
        return true
      end
    end
  end
  return false
end

---@param known fastclass.Knowledge
---@param frames fastclass.Frame[]
---@param native? function
---@return fastclass.Verdict
local function judge(known, frames, native)
  local verdict, is_own_code = { owner = "game" }, true
  for position, frame in ipairs(frames) do
    if frame.owner == "game" then
      is_own_code = false
    elseif frame.owner ~= verdict.owner then
      local passes_on
      if position == 1 then
        passes_on = wraps_native(known, frame, native)
      else
        passes_on = is_passing_on(known, frames, position)
      end
      if not passes_on then
        verdict.owner, verdict.code, verdict.is_own_code = frame.owner, frame.func, is_own_code
        if not frame.owner[2] then
          break
        end
      end
    end
  end
  return verdict
end

---Reads what the rules need to know, which takes some milliseconds. Inside one of the scheduler's threads, give the
---result the thread's entity.
---@return fun(entity?: table, native?: function): fastclass.Verdict blame `native` is a function that is just returning
return function()
  local known, owner_of, by_prefab = { names = read_names(), relays = relays.find() }, new_owner_lookup(), {}
  return function(entity, native)
    local frames, has_mod, has_game = read_frames(owner_of, false)
    frames = has_mod and read_frames(owner_of, true) or frames
    local verdict = has_mod and judge(known, frames, native) or { owner = "game" }
    entity = entity or entity_at_work(frames)
    local prefab = entity and rawget(entity, "prefab")
    if prefab and by_prefab[prefab] == nil then
      local mod = mods.of_prefab(prefab)
      by_prefab[prefab] = mod and as_owner({ mod }) or false
    end
    if prefab and by_prefab[prefab] and (verdict.owner == "game" or verdict.owner[2]) then
      verdict.owner = by_prefab[prefab]
    end
    verdict.prefab, verdict.has_scripts = prefab, has_mod or has_game
    return verdict
  end
end
