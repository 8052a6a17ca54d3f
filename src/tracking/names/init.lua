-- What a class is called, and where it or a function was defined.
local chunks = require("tracking.names.chunks")
local collector = require("tracking.collector")
local dialects = require("support.dialects")
local excluded = require("tracking.search.excluded")
local find_holders = require("tracking.names.holders")
local host = require("support.host")
local origin = require("class.origin")
local runtime = require("support.runtime")
local shortened = require("support.shortened")
local upvalues = require("support.upvalues")
local variables = require("tracking.names.variables")

runtime.jit_off(true, true)

---How many wrappers a constructor is looked for under.
local MAX_WRAPPERS = 16
---Roughly what naming one class leaves behind, and how many nameless classes a describer remembers.
local GARBAGE_OF_NAME, MAX_NAMELESS = 3000, 1000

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
  elseif type(code) == "function" then
    chunk, line = chunks.definition_of(code)
  end
  line = tonumber(line)
  if not (chunk and line) or line < 1 then
    return nil
  end
  -- The game names its chunks after their files, without the "@".
  local file = chunk:match("^@(.*)") or chunk:sub(-4) == ".lua" and chunk:match("^[^=\r\n][^\r\n]*$") or nil
  local title = file
    or chunk:match("^=(.*)")
    or ('[string "%s"]'):format(shortened(chunk:sub(1, 200):match("^%s*([^\r\n]*)"), 40))
  return { source = ("%s:%d"):format(title, line), chunk = chunk, file = file, line = line }
end

---@param class table
---@param dialect fastclass.Dialect
---@return table<string, fastclass.Place> places of the methods that are neither inherited nor its library's
local function places_of_methods(class, dialect)
  local parent, metatable, places = dialect.parents(class)[1], host.real_metatable(class), {}
  local inherited = type(parent) == "table" and dialects.methods_of(dialects.of(parent) or dialect, parent)
    or {}
  local library = type(metatable) == "table" and place_of(rawget(metatable, "__call")) or {}
  local from_library = {}
  for key, member in next, dialects.methods_of(dialect, class) do
    local is_own = type(key) == "string"
      and type(member) == "function"
      and not rawequal(rawget(inherited, key), member)
    local place = is_own and place_of(member)
    if place and not place.chunk:find("^=fastclass%.") then
      (place.chunk == library.chunk and from_library or places)[key] = place
    end
  end
  -- A class that is written by hand has its `__call` in the same file as its methods.
  return (next(places) or dialect ~= dialects.plain) and places or from_library
end

---@param places table<string, fastclass.Place>
---@return fastclass.Place? first of those in the chunk that has most of them
local function most_common(places)
  local votes, first_in, winner = {}, {}, nil
  for _, place in next, places do
    local chunk = place.chunk
    votes[chunk] = (votes[chunk] or 0) + 1
    first_in[chunk] = first_in[chunk] and first_in[chunk].line < place.line and first_in[chunk] or place
    winner = votes[chunk] > (votes[winner] or 0) and chunk or winner
  end
  return first_in[winner]
end

---Mods wrap constructors. The class's own is the one that is in the same chunk as its other methods.
---@param class table
---@return fastclass.Place?
local function place_of_constructor(class)
  local dialect = dialects.of(class) or dialects.plain
  local places, queue = places_of_methods(class, dialect), {}
  for _, key in ipairs(dialect.constructor_keys) do
    local constructor = rawget(class, key) or places[key] and rawget(dialects.methods_of(dialect, class), key)
    if type(constructor) == "function" and not queue[1] and (places[key] or dialect ~= dialects.plain) then
      queue[1], places[key] = constructor, nil
    end
  end
  local methods = most_common(places)
  for position, candidate in ipairs(queue) do
    local place = place_of(candidate)
    if place and methods and place.chunk == methods.chunk then
      return place
    elseif place and position <= MAX_WRAPPERS then
      for _, _, value in upvalues.each(candidate) do
        queue[#queue + 1] = type(value) == "function" and value or nil
      end
    end
  end
  return place_of(queue[1]) or methods
end

---@param code table|function a class or a function
---@return string
function names.source_of(code)
  local place = place_of(type(code) == "table" and origin.of[code] or code)
  place = place or type(code) == "table" and place_of_constructor(code) or nil
  return place and place.source or names.UNKNOWN
end

---@param holder? table
---@return table<table, string[]> keys the string keys of each table in it
local function keys_by_value(holder)
  local keys = {}
  for key, value in next, holder or {} do
    if type(key) == "string" and type(value) == "table" then
      keys[value] = keys[value] or {}
      keys[value][#keys[value] + 1] = key
    end
  end
  return keys
end

---A class may have aliases, as the game's `Vector3` is also `Point`. Its file is named after the right one.
---@param keys? string[]
---@param source string
---@return string?
local function best_of(keys, source)
  local file, best = source:lower():match("([^/\\]*)%.lua:%d+$"), nil
  for _, key in ipairs(keys or {}) do
    if key:lower() == file then
      return key
    end
    best = best and best < key and best or key
  end
  return best
end

---@type table<table, { name: string, source: string }>
local described = excluded.add(setmetatable({}, { __mode = "k" }))

---Gives a function that reads each file once. Do not keep it, as it holds their text.
---@return fun(class: table): string, string describe gives a class's name and source
function names.describer()
  local variable_at, globals, modules = variables.reader(), nil, nil
  local holders, nameless, nameless_count = nil, {}, 0

  local function name_of(class)
    local source, dialect = names.source_of(class), dialects.of(class) or dialects.plain
    local own_name = dialect.name(class)
    if type(own_name) == "string" then
      return own_name, source
    end
    -- Where a mod has wrapped `Class`, the origin is that wrapper, and the constructor says more.
    for _, place in next, { place_of(origin.of[class]), place_of_constructor(class) } do
      local name = variable_at(place, dialect == dialects.plain)
      if name then
        return name, place.source
      end
    end
    globals, modules = globals or keys_by_value(host.globals), modules or keys_by_value(host.package.loaded)
    local module = best_of(modules[class], source)
    local name = best_of(globals[class], source) or module and module:match("[^./\\]*$")
    holders = holders or not name and find_holders() or nil
    return name or holders and holders[class], source
  end

  return function(class)
    local description = described[class] or nameless[class]
    if not description then
      collector.note_garbage(GARBAGE_OF_NAME)
      local name, source = name_of(class)
      description = { name = name or source, source = source }
      if name then
        described[class] = description
      elseif nameless_count < MAX_NAMELESS then
        nameless[class], nameless_count = description, nameless_count + 1
      end
    end
    return description.name, description.source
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
