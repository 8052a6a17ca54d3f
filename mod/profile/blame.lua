-- Says who is to be charged for a stack.
--
-- It is the nearest mod on the stack, whether its own code is running or game code that it called. The exception is a
-- wrapper: a mod's function that has taken the place of another, and is now only calling that one. With no mod on the
-- stack, it is the mod whose prefab is at work, and otherwise the game.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods = context.GLOBAL, context.load("mods")
local upvalues = context.require("support.upvalues")

---A sample reads at most this many frames.
local MAX_FRAMES = 60
---A wrapper often keeps the function that it replaced in a field whose name has one of these words.
local SAVED_WORDS = { "old", "orig", "prev", "saved" }

---@class fastclass.Api
---@field members table<function, table<string, true>> the functions of classes, modules and globals, with their keys
---@field is_plain table<function, true> those in a table of the game's that is not a class, such as `math`
---@field is_in_game table<function, true> those in any of the game's own tables, classes included

---@param holder table
---@return boolean is_games whether at least half of its functions are the game's
local function is_games_table(holder)
  local balance = 0
  for _, value in next, holder do
    local source = type(value) == "function" and debug.getinfo(value, "S").source
    if source and not mods.is_own(source) then
      balance = balance + (mods.of_source(source) and -1 or 1)
    end
  end
  return balance >= 0
end

---Lists the functions that any code can call by name. A function that a wrapper has replaced is no longer among them.
---@return fastclass.Api
local function read_api()
  local api, classes = { members = {}, is_plain = {}, is_in_game = {} }, rawget(GLOBAL, "ClassRegistry") or {}
  local is_read = {}
  local function read(holder)
    if type(holder) ~= "table" or is_read[holder] or mods.of_environment(holder) then
      return
    end
    is_read[holder] = true
    local is_games
    for key, value in next, holder do
      if type(value) == "function" and type(key) == "string" then
        if is_games == nil then
          is_games = is_games_table(holder)
        end
        api.members[value] = api.members[value] or {}
        api.members[value][key] = true
        api.is_plain[value] = api.is_plain[value] or is_games and not classes[holder] or nil
        api.is_in_game[value] = api.is_in_game[value] or is_games or nil
      end
    end
  end
  for _, holders in ipairs({ GLOBAL, package.loaded }) do
    for _, value in next, holders do
      read(value)
      -- The game engine's objects, such as TheSim, keep their methods in their metatable's `__index`.
      local metatable = type(value) ~= "string" and getmetatable(value)
      read(type(metatable) == "table" and rawget(metatable, "__index"))
    end
  end
  for class in next, classes do
    read(class)
  end
  return api
end

---Whether a name suggests a function that a wrapper has saved, such as `old_update`, or `_Update` called from `Update`.
---@param name string by which a function was called
---@param callers_name? string
---@return boolean
local function sounds_saved(name, callers_name)
  -- "GetOldValue" and "old_value" both have the word "old", and "hold" has not.
  local words = name:gsub("(%l)(%u)", "%1_%2"):lower()
  for _, word in ipairs(SAVED_WORDS) do
    if words:find("%f[%a]" .. word) then
      return true
    end
  end
  return callers_name ~= nil
    and #callers_name > 3
    and name ~= callers_name
    and name:find("_" .. callers_name, 1, true) ~= nil
end

---@param code function
---@param api fastclass.Api
---@return boolean holds whether one of its upvalues is another owner's function, which it may have replaced
local function holds_replaced_function(code, api)
  for _, _, value in upvalues.each(code) do
    if type(value) == "function" and not api.is_plain[value] then
      if
        mods.of_source(debug.getinfo(value, "S").source) ~= mods.of_source(debug.getinfo(code, "S").source)
      then
        return true
      end
    end
  end
  return false
end

---Whether a mod's function is only calling the one whose place it took.
---@param caller table what `debug.getinfo` says of the mod's function, and its `first_local`
---@param callee table the same for the function that it called
---@param api fastclass.Api
---@return boolean
local function is_passing_on(caller, callee, api)
  if not callee.func or callee.istailcall then
    -- The callee made a tail call, so Lua no longer knows which function it was. Only the caller can be judged.
    return api.is_in_game[caller.func] or holds_replaced_function(caller.func, api)
  elseif callee.namewhat ~= "method" and callee.namewhat ~= "field" and callee.namewhat ~= "global" then
    -- The callee is in a local or an upvalue. If anyone can still call it by name, that is only a shortcut, as in
    -- `local floor = math.floor`. Otherwise the mod has replaced it.
    return not api.is_plain[callee.func]
  elseif sounds_saved(callee.name, caller.name) then
    return true
  elseif callee.namewhat == "field" and callee.name == caller.name and callee.name ~= "fn" then
    return true
  elseif callee.namewhat == "method" then
    -- The mod has replaced a method, and calls another method of the same object. If it has no replaced function in
    -- an upvalue, we take the callee for the original, saved under another name.
    local object = callee.first_local
    local is_in_place = api.is_in_game[caller.func]
      or type(object) == "table" and rawget(object, caller.name or false) == caller.func
    return is_in_place
      and rawequal(object, caller.first_local)
      and not holds_replaced_function(caller.func, api)
  end
  local is_by_own_name = api.is_in_game[callee.func] and api.members[callee.func][callee.name]
  return api.is_in_game[caller.func] and not is_by_own_name or false
end

---Makes the function that blames the running stack. Inside a scheduler's thread, give it the thread's entity.
---@return fun(entity?: table): table?, function?, string? blame gives the mod, its function, and the prefab at work
return function()
  local api, mod_of_source, getinfo, getlocal = read_api(), mods.lookup(), debug.getinfo, debug.getlocal
  local EntityScript = rawget(GLOBAL, "EntityScript") or {}

  ---The owner of each function: a mod, "game", or "skip" for native functions and this mod's own.
  ---@type table<function, table|string>
  local owners = setmetatable({}, { __mode = "k" })
  local function owner_of(code)
    if not owners[code] then
      local info = getinfo(code, "S")
      owners[code] = (info.what == "C" or mods.is_own(info.source)) and "skip"
        or mod_of_source(info.source)
        or "game"
    end
    return owners[code]
  end

  local mods_by_prefab = {}
  local function mod_of_prefab(prefab)
    if mods_by_prefab[prefab] == nil then
      mods_by_prefab[prefab] = mods.of_prefab(prefab) or false
    end
    return mods_by_prefab[prefab] or nil
  end

  local has_tail_flag = pcall(getinfo, 1, "t")
  local details = has_tail_flag and "fnt" or "fn"
  local function describe(level)
    local info = getinfo(level + 1, details)
    info.first_local = info.func and select(2, getlocal(level + 1, 1))
    return info
  end

  return function(entity)
    local mod, code, callee_level
    for level = 2, MAX_FRAMES do
      local frame = getinfo(level, "f")
      if not frame then
        break
      end
      -- Lua 5.1 leaves a frame without a function in the place of a tail call.
      local owner = frame.func and owner_of(frame.func) or "tail call"
      if type(owner) == "table" and not mod then
        if not (callee_level and is_passing_on(describe(level), describe(callee_level), api)) then
          mod, code = owner, frame.func
        end
      end
      if owner == "tail call" then
        callee_level = callee_level and level
      elseif owner ~= "skip" then
        callee_level = level
        -- The entity at work is the first argument, or its `inst`, of the outermost function that has one.
        local _, first = getlocal(level, 1)
        first = type(first) == "table" and (rawget(first, "inst") or first)
        entity = first and getmetatable(first) == EntityScript and first or entity
      end
    end
    local prefab = entity and rawget(entity, "prefab")
    return mod or prefab and mod_of_prefab(prefab), code, prefab
  end
end
