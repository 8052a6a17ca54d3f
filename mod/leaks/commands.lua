-- c_leaks, c_census and c_why: fastclass.tracking, told what is dead in the game and whose a file is.

---@type table, string, table, integer
local GLOBAL, own_root, tracking, row_limit = ...

---@param text string
local function say(text)
  -- The game cuts off a long message.
  for line in text:gmatch("[^\n]+") do
    print(line)
  end
end

---@param path string
---@return string
local function normal(path)
  return (path:gsub("\\", "/"))
end

---@param source string
---@return table? environment that of the mod whose folder has the file
local function mod_of(source)
  for _, mod in ipairs(GLOBAL.ModManager.mods) do
    local root = rawget(mod, "MODROOT")
    if root and root ~= own_root and normal(source):sub(1, #root) == normal(root) then
      return mod
    end
  end
end

---@param chain string
---@return string fields the name that holds the objects, and the one before it if that is of a collection
local function fields_of(chain)
  local last, collection
  for words in chain:gsub("%b[]", "|"):gsub(" %-> key", "|"):gmatch("[^|]+") do
    local name = not words:find("^registry%._LOADED$") and words:match("([%a_][%w_]*)$")
    -- The game's own globals lead to everything.
    last, collection = name or last, name and not chain:find("^" .. (last or "") .. "%[") and last or nil
  end
  return ('"%s"'):format(last or chain) .. (collection and (' or "%s"'):format(collection) or "")
end

---@param row table
---@return string
local function owner_of(row)
  local mod, place = mod_of(row.source), row.source
  if not mod then
    -- A mod's own globals are in its environment, with no function on the way.
    local position = row.chain:match("^ModManager%.mods%[(%d+)%]")
    mod, place = position and GLOBAL.ModManager.mods[tonumber(position)], "its environment"
  end
  if mod then
    local name = (rawget(mod, "modinfo") or {}).name or rawget(mod, "modname")
    return ('mod "%s", %s'):format((tostring(name):gsub("%c", " ")), place)
  end
  return "owner unknown: search the mods for " .. fields_of(row.chain)
end

---@param rows table[]
---@param title_of fun(row: table): string
---@param limit integer
local function say_holders(rows, title_of, limit)
  for position = 1, math.min(#rows, limit) do
    local row = rows[position]
    say(
      ("%6d %s: %s\n         %s"):format(row.count, (title_of(row):gsub("%c", " ")), owner_of(row), row.chain)
    )
  end
  say(#rows > limit and ("and %d more"):format(#rows - limit) or "")
end

---@param instance table
---@return string|false prefab if it is an entity that has been removed
local function removed_entity(instance)
  return getmetatable(instance) == rawget(GLOBAL, "EntityScript")
    and not instance:IsValid()
    and tostring(instance.prefab or "entity without a prefab")
end

---@param limit any
---@return integer
local function limit_from(limit)
  return math.max(math.floor(tonumber(limit) or row_limit), 0)
end

local commands, last_scan = {}, nil

---@param limit? integer
function commands.c_leaks(limit)
  local rows, total = tracking.leaks(removed_entity, { prefer = mod_of }), 0
  for _, row in ipairs(rows) do
    total = total + row.count
  end
  say(("fastclass: %s removed entities are still held"):format(total > 0 and total or "no"))
  say_holders(rows, function(row)
    return row.name
  end, limit_from(limit))
end

---@param limit? integer
function commands.c_census(limit)
  local before, after = last_scan, tracking.scan()
  last_scan, limit = after, limit_from(limit)
  say("fastclass: the instances that are alive\n" .. tracking.report(after, limit))
  if not before then
    return say("Call c_census() again later, to see what has grown.")
  end
  say("fastclass: the classes that have grown\n" .. tracking.report(tracking.diff(before, after), limit))
  local grown = tracking.grown(before, after, { prefer = mod_of })
  say(("fastclass: %s tables have grown"):format(#grown > 0 and #grown or "no"))
  say_holders(grown, function()
    return "more entries"
  end, limit)
end

---@param inst? table the selected entity unless given
function commands.c_why(inst)
  local selected = rawget(GLOBAL, "GetDebugEntity")
  inst = inst or selected and selected()
  if not inst then
    return say("fastclass: pass an entity, or select one with c_select()")
  end
  -- A global is likely to be the console's own variable, so it is the answer only if there is no other.
  local globals = {}
  for name, value in next, GLOBAL do
    globals[#globals + 1] = type(name) == "string" and rawequal(value, inst) and name or nil
  end
  local chain = tracking.why(inst, globals)
  local others = globals[1] and "only the global " .. table.concat(globals, " and ") or "nothing"
  say(("fastclass: %s is held by %s"):format(tostring(inst), chain or others))
end

return commands
