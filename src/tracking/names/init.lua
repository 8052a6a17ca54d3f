-- What a class is called, and where it or a function was defined.
local dialects = require("support.dialects")
local host = require("support.host")
local origin = require("class.origin")
local runtime = require("support.runtime")
local upvalues_of = require("support.upvalues")
local variables = require("tracking.variables")
local walk = require("tracking.walk")

runtime.jit_off(true, true)

local debug, ipairs, next, rawequal, rawget = host.debug, host.ipairs, host.next, host.rawequal, host.rawget
local setmetatable, tonumber, type = host.setmetatable, host.tonumber, host.type

---How many wrappers a constructor is looked for under.
local MAX_WRAPPERS = 16

local names = { UNKNOWN = "unknown" }

---@class fastclass.Place
---@field source string file and line, for people
---@field chunk string the chunk's name, which for a string chunk is its text
---@field file? string
---@field line integer

---@param code any an origin, or any function
---@return fastclass.Place?
local function place_of(code)
  local line, chunk
  if type(code) == "string" then
    line, chunk = code:match("^(%d+):(.*)")
  elseif type(code) == "function" and debug.getinfo then
    local info = debug.getinfo(code, "S")
    line, chunk = info.linedefined, info.source
  end
  line = tonumber(line)
  if not line or line < 1 then
    return nil
  end
  -- The game names its chunks after their files, without the "@".
  local file = chunk:match("^@(.*)") or chunk:match("^[^=\r\n][^\r\n]*%.lua$")
  local title = file or chunk:match("^=(.*)") or ('[string "%.40s"]'):format(chunk:match("^%s*([^\r\n]*)"))
  return { source = ("%s:%d"):format(title, line), chunk = chunk, file = file, line = line }
end

---@param class table
---@param dialect fastclass.Dialect
---@return string? chunk that of most of the functions that it does not inherit
local function chunk_of_methods(class, dialect)
  local parent, votes, winner = dialect.parents(class)[1], {}, nil
  for key, member in next, class do
    local is_inherited = type(parent) == "table" and rawequal(rawget(parent, key), member)
    local is_method = type(key) == "string" and not (key:find("^_") or key:find("^is_") or is_inherited)
    local place = is_method and type(member) == "function" and place_of(member)
    if place then
      votes[place.chunk] = (votes[place.chunk] or 0) + 1
      winner = votes[place.chunk] > (votes[winner] or 0) and place.chunk or winner
    end
  end
  return winner
end

---Mods wrap constructors. The class's own is the one that lies with its methods.
---@param class table
---@return fastclass.Place?
local function place_of_constructor(class)
  local dialect = dialects.of(class)
  if not dialect then
    return nil
  end
  local chunk, queue = chunk_of_methods(class, dialect), { rawget(class, dialect.constructor_key) }
  for position, candidate in ipairs(queue) do
    local place = type(candidate) == "function" and place_of(candidate)
    if place and place.chunk == chunk then
      return place
    end
    for _, upvalue in
      next,
      place and debug.getupvalue and position <= MAX_WRAPPERS and upvalues_of(candidate) or {}
    do
      queue[#queue + 1] = type(upvalue.value) == "function" and upvalue.value or nil
    end
  end
  return type(queue[1]) == "function" and place_of(queue[1]) or nil
end

---@param code table|function a class or a function
---@return string
function names.source_of(code)
  local place = place_of(type(code) == "table" and origin.of[code] or code)
  place = place or type(code) == "table" and place_of_constructor(code) or nil
  return place and place.source or names.UNKNOWN
end

---@param holder? table
---@return table<table, string> keys the least string key of each table in it
local function keys_by_value(holder)
  local keys = {}
  for key, value in next, holder or {} do
    if type(key) == "string" and type(value) == "table" and (not keys[value] or key < keys[value]) then
      keys[value] = key
    end
  end
  return keys
end

---@type table<table, { [1]: string, [2]: string }>
local described = walk.overlook(setmetatable({}, { __mode = "k" }))

---Gives a function that reads each file once. Do not keep it: it holds their text.
---@return fun(class: table): string, string describe gives a class's name and source
function names.describer()
  local variable_at, globals, modules = variables.reader(), nil, nil

  local function describe(class)
    local dialect, source = dialects.of(class), names.source_of(class)
    local name = dialect and dialect.name and dialect.name(class)
    if type(name) == "string" then
      return { name, source }
    end
    -- Where a mod has wrapped `Class`, the origin is that wrapper, and the constructor says more.
    for _, place in next, { place_of(origin.of[class]), place_of_constructor(class) } do
      name = variable_at(place)
      if name then
        return { name, place.source }
      end
    end
    globals, modules = globals or keys_by_value(host.globals), modules or keys_by_value(host.package.loaded)
    return { globals[class] or modules[class] and modules[class]:match("[^./\\]*$") or source, source }
  end

  return function(class)
    described[class] = described[class] or describe(class)
    return described[class][1], described[class][2]
  end
end

---@param name string
---@param classes table<table, any>
---@return table[]
function names.classes_called(name, classes)
  -- Finalizers may define classes, so the loop that allocates much is over a list.
  local all, found, describe = {}, {}, names.describer()
  for class in next, classes do
    all[#all + 1] = type(class) == "table" and class or nil
  end
  for _, class in ipairs(all) do
    found[#found + 1] = describe(class) == name and class or nil
  end
  return found
end

return names
