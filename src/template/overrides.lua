-- Lays a level's values over an instance's copy of the defaults.
--
-- A list or an empty table is replaced whole, and any other table is merged key by key.
-- Paths are spelt on the way out of the recursion, so overrides that fit build no strings.
local identity = require("template.identity")
local key_name = require("support.key_name")
local lists = require("template.lists")
local properties = require("template.properties")
local subscript = require("support.subscript")
local text = require("template.text")
local host = require("support.host")

local pairs = host.pairs
local has_identity, is_plain = identity.has, require("support.dialects").is_plain_data

---Overrides nested this deep are taken for a cycle.
local MAX_DEPTH = 100

---@param needed string
---@param value any
---@return string
local function misfit(needed, value)
  local given = type(value) == "string" and ("%q"):format(value) or "a " .. type(value)
  return (" must be %s, not %s"):format(needed, given)
end

---@param paths string[]
---@param from integer
---@param step string
local function prefix(paths, from, step)
  for position = from, #paths do
    paths[position] = step .. paths[position]
  end
end

---@param depth integer
---@param name string
local function check_depth(depth, name)
  if depth > MAX_DEPTH then
    error(name .. " has overrides that are a cycle, or over 100 tables deep", 0)
  end
end

---@param value any text, or a value of another type than the default
---@param default any a vector is filled in place
---@return any converted
---@return string? problem
local function convert(value, default)
  local converted, needed = nil, "a " .. type(default)
  if type(value) == "string" then
    converted, needed = text.read(value, default)
  elseif type(default) == "boolean" and type(value) == "number" and (value == 0 or value == 1) then
    converted, needed = value == 1, nil
  end
  return converted, needed and misfit(needed, value)
end

---Gives the values of a new list the types of the default's, wherever those agree. So "4" among numbers becomes 4.
---@param list table a copy of the level's
---@param place fastclass.ListPlace
---@param name string
---@param depth integer
---@return string? problem a path, and what is wrong there
local function convert_like(list, place, name, depth)
  check_depth(depth, name)
  for key, value in next, list do
    local below = lists.place_below(place, key)
    local values, kind = below.values, below.kind
    local problem
    if kind == "table" and has_identity(values[1]) then
      problem = type(value) ~= "table" and misfit("a table", value)
    elseif kind == "table" and type(value) == "table" then
      problem = not has_identity(value) and convert_like(value, below, name, depth + 1)
    elseif kind and kind ~= type(value) then
      local example = kind == "cdata" and properties.copy_cdata(values[1]) or values[1]
      list[key], problem = convert(value, kind == "table" and properties.copy(example, name) or example)
    end
    if problem then
      return subscript(key) .. problem
    end
  end
end

---@param given table
---@param default table
---@param name string
---@param depth integer
---@return table replacement a copy of `given`, with the default's class unless it has its own
---@return string? problem
local function replacement_for(given, default, name, depth)
  local copy = properties.copy(given, name)
  local problem = convert_like(copy, lists.place_with({ default }), name, depth)
  if getmetatable(copy) == nil and type(getmetatable(default)) == "table" then
    setmetatable(copy, getmetatable(default))
  end
  return copy, problem
end

---For a default with both items and names, such as `{ 4, 10, loop = true }`: replaces the items, if any are given.
---@param target table
---@param given table
---@param default table
---@param name string
---@param depth integer
---@return table named the other overrides
---@return string? problem
local function replace_items(target, given, default, name, depth)
  local items, named = {}, {}
  for key, value in pairs(given) do
    local part = type(key) == "number" and items or named
    part[key] = value
  end
  local copy, problem = replacement_for(items, default, name, depth)
  if next(items) or type(next(named)) == "nil" then
    for position = #target, 1, -1 do
      target[position] = nil
    end
    for position, item in next, copy do
      target[position] = item
    end
  end
  return named, problem
end

local merge

---@param own table the instance's present value
---@param given table
---@param default table the script's value, which decides between merging and replacing
---@param name string
---@param skipped string[]
---@param depth integer
---@return table value
---@return string? problem
local function override_table(own, given, default, name, skipped, depth)
  check_depth(depth, name)
  local length, has_names = lists.shape_of(default)
  local has_items = length and length > 0
  if has_items and not (has_identity(given) or lists.shape_of(given)) then
    return own, " replaces a list, so its number keys must be 1, 2, 3 and so on, without holes"
  elseif length and not has_names then
    if has_identity(given) then
      return given
    end
    return replacement_for(given, default, name, depth)
  elseif has_identity(given) then
    return own, " must be a table of values, not a class, a script or an entity"
  end
  local problem
  if has_items then
    given, problem = replace_items(own, given, default, name, depth)
  end
  return own, problem or merge(own, given, default, name, skipped, depth)
end

---For any override but the two usual ones: a value of the default's type, and a plain table for a plain record.
---@param own any the instance's present value
---@param is_inherited boolean whether the instance has that only through a metatable
---@param value any
---@param default any
---@param name string
---@param skipped string[]
---@param depth integer
---@return any value
---@return string? problem
local function override_value(own, is_inherited, value, default, name, skipped, depth)
  if type(own) ~= "table" then
    return convert(value, own)
  elseif
    has_identity(own) and (type(default) ~= "table" or has_identity(default) or type(value) ~= "table")
  then
    if type(value) ~= "table" then
      return own, misfit("a table", value)
    end
    return has_identity(value) and value or properties.copy(value, name)
  end
  own = is_inherited and not has_identity(own) and properties.copy(own, name) or own
  if type(value) ~= "table" then
    return convert(value, own)
  end
  -- A default with a metatable may inherit its keys, which the instance's copy has as its own.
  default = type(default) == "table" and getmetatable(default) == nil and default or own
  return override_table(own, value, default, name, skipped, depth + 1)
end

---@param target table
---@param overrides table
---@param defaults table the script's table in the same place
---@param name string
---@param skipped string[]
---@param depth integer
---@return string? problem a path, and what is wrong there
function merge(target, overrides, defaults, name, skipped, depth)
  for key, value in pairs(overrides) do
    local own = target[key]
    local kind, given_kind = type(own), type(value)
    if kind == "nil" then
      skipped[#skipped + 1] = subscript(key)
    elseif kind == given_kind and kind ~= "table" then
      target[key] = kind == "cdata" and properties.copy_cdata(value) or value
    else
      local default, next_skipped = defaults[key], #skipped + 1
      local problem
      local is_record = kind == given_kind
        and type(default) == "table"
        and type(rawget(default, 1)) == "nil"
        and next(default)
      if is_record and depth < MAX_DEPTH and is_plain(own) and is_plain(value) and rawget(target, key) then
        problem = merge(own, value, default, name, skipped, depth + 1)
      else
        own, problem = override_value(own, not rawget(target, key), value, default, name, skipped, depth)
      end
      if problem then
        return subscript(key) .. problem
      elseif skipped[next_skipped] then
        prefix(skipped, next_skipped, subscript(key))
      end
      target[key] = own
    end
  end
end

---@param target table
---@param overrides any
---@param defaults table? the script's own table, of which `target` began as a copy
---@param name string
---@param skipped string[] gets the path of each unknown key
---@param id? any the instance's, for the error
return function(target, overrides, defaults, name, skipped, id)
  local next_skipped = #skipped + 1
  local problem = type(overrides) ~= "table" and misfit("a table", overrides)
    or merge(target, overrides, type(defaults) == "table" and defaults or target, name, skipped, 0)
  if problem then
    error(name .. problem .. (id and ", in the instance " .. key_name(id) or ""), 0)
  elseif skipped[next_skipped] then
    prefix(skipped, next_skipped, name)
  end
end
