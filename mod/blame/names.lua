-- Which functions have a *public name*: a global, or a member of a class, a module or a prefab.
--
-- A mod can choose to call only those. It got any other function as a value, such as the one that it has replaced.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods, Wrappers = context.GLOBAL, context.load("mods"), context.load("wrappers")

---@class fastclass.PublicNames
---@field of table<function, table<string, true>>
---@field is_in_game fun(code: function): boolean whether it is a global, or a member of one of the game's tables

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

---@return fastclass.PublicNames
return function()
  local names, holder_of, classes = {}, {}, rawget(GLOBAL, "ClassRegistry") or {}
  local is_games, is_read, just = { [GLOBAL] = true }, {}, {}
  local function belongs_to_game(holder)
    if is_games[holder] == nil then
      is_games[holder] = is_games_table(holder)
    end
    return is_games[holder]
  end

  local function add(code, name, holder)
    code = Wrappers.original_of[code] or code
    holder_of[code] = holder_of[code] or holder
    if not names[code] then
      -- Most functions have only one name. To save memory, all those with the same name share one set.
      just[name] = just[name] or { [name] = true }
      names[code] = just[name]
    elseif not names[code][name] then
      local more = { [name] = true }
      for other in next, names[code] do
        more[other] = true
      end
      names[code] = more
    end
  end

  local function read(holder)
    if type(holder) ~= "table" or is_read[holder] or mods.of_environment(holder) then
      return
    end
    is_read[holder] = true
    local is_instance = classes[getmetatable(holder) or false]
    for key, value in next, is_instance and {} or holder do
      -- A mod may save one of the game's functions in a table of its own. That key is not a public name.
      if
        type(value) == "function"
        and type(key) == "string"
        and (classes[holder] or belongs_to_game(holder) or mods.of_source(mods.place_of(value)))
      then
        add(value, key, holder)
      end
    end
  end

  read(GLOBAL)
  for class in next, classes do
    read(class)
  end
  for _, holders in ipairs({ GLOBAL, package.loaded }) do
    for key, value in next, holders do
      if type(value) == "function" and type(key) == "string" then
        add(value, key, holders == GLOBAL and GLOBAL or nil)
      end
      read(value)
      -- The engine's objects, such as TheSim, keep their methods in their metatable's `__index`.
      local metatable = type(value) ~= "string" and getmetatable(value)
      read(type(metatable) == "table" and rawget(metatable, "__index"))
    end
  end
  for _, prefab in next, rawget(GLOBAL, "Prefabs") or {} do
    if type(prefab) == "table" and type(rawget(prefab, "fn")) == "function" then
      add(prefab.fn, "fn")
    end
  end

  return {
    of = names,
    is_in_game = function(code)
      return holder_of[code] ~= nil and belongs_to_game(holder_of[code])
    end,
  }
end
