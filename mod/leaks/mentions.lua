-- Finds which mods' code mentions a name, or holds an object as an upvalue.
--
-- A mod that writes `TheWorld.my_list` has "my_list" among the constants of one of its functions, and `string.dump`
-- shows those. A name proves something only if it is rare: one mod has it, and the game does not.

---@type fastclass.ModContext
local context = ...
local mods = context.load("mods")
local upvalues = context.require("support.upvalues")

---@class fastclass.Mentions
---@field names table<string, table<table, string>> for each name, the mods that mention it, with a place in each
---@field by_game table<string, true> the names that the game mentions too
---@field holders table<any, table<table, string>> for each object, the mods that have it as an upvalue, with a place

---Gives the bytes to search for in `string.dump`'s output, to find `name` as a string constant. Lua 5.1 and 5.2 also
---dump the names of variables, so there the bytes include the constant's type and length. Later versions and LuaJIT
---can leave the names of variables out.
---@param name string
---@param header string of any dump
---@return string
local function as_constant(name, header)
  local version, size_of_length = header:byte(5), header:byte(9)
  if header:sub(2, 4) == "Lua" and version <= 0x52 then
    return "\4" .. string.char(#name + 1) .. ("\0"):rep(size_of_length - 1) .. name .. "\0"
  end
  return name
end

---@param code function
---@param constants table<string, string> each wanted name, with how it looks in a dump
---@param found fun(name: string)
local function search_constants(code, constants, found)
  if not next(constants) then
    return
  end
  local succeeded, dump = pcall(string.dump, code, true)
  for name, constant in pairs(succeeded and constants or {}) do
    if dump:find(constant, 1, true) then
      found(name)
    end
  end
end

---@param functions function[] many may be closures of the same code
---@param names table<string, true>
---@param objects table<any, true>
---@param pause fun()
---@return fastclass.Mentions
return function(functions, names, objects, pause)
  local mentions, constants = { names = {}, by_game = {}, holders = {} }, {}
  if not (mods.others()[1] and (next(names) or next(objects))) then
    return mentions
  end
  -- Where the game forbids `string.dump`, no name is found.
  local can_dump, header = pcall(string.dump, function() end)
  for name in pairs(can_dump and names or {}) do
    constants[name] = #name < 250 and as_constant(name, header) or nil
  end
  local function note(index, key, mod, code)
    index[key] = index[key] or {}
    index[key][mod] = index[key][mod] or mods.place_of(code)
  end

  local mod_of, lines_seen, games_functions = mods.lookup(), {}, {}
  for _, code in ipairs(functions) do
    local info = debug.getinfo(code, "S")
    local mod, lines =
      mod_of(info.source:find("%.lua$", -4) and info.source or mods.place_of(code)),
      info.linedefined * 1e6 + info.lastlinedefined
    lines_seen[info.source] = lines_seen[info.source] or {}
    -- Functions on one line cannot be told apart, so each of a mod's is searched.
    local is_new = not lines_seen[info.source][lines] or mod and info.linedefined == info.lastlinedefined
    lines_seen[info.source][lines] = true
    if mod then
      for _, _, value in upvalues.each(code) do
        if objects[value] then
          note(mentions.holders, value, mod, code)
        end
      end
      if is_new then
        search_constants(code, constants, function(name)
          note(mentions.names, name, mod, code)
        end)
      end
    elseif is_new and info.what ~= "C" and not mods.is_own(info.source) then
      games_functions[#games_functions + 1] = code
    end
    pause()
  end

  for _, code in ipairs(games_functions) do
    if not next(constants) then
      break
    end
    search_constants(code, constants, function(name)
      mentions.by_game[name], constants[name] = true, nil
    end)
    pause()
  end
  return mentions
end
