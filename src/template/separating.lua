-- Two defaults may be one table, such as a constant `ZERO`, and an instance's copy keeps that shape. An override must
-- change only the place that it names. So before it is laid over, that place gets a table of its own.
local identity = require("template.identity")
local properties = require("template.properties")

---Overrides may be a cycle. `overrides.lua` raises the error for that.
local MAX_DEPTH = 100

---A reference back to a table that holds the referrer is part of a cycle, and is no second place.
---@param root table
---@return table<table, integer> places how many each table below the root has
local function count_places(root)
  local places, is_open, stack, keys = {}, { [root] = true }, { root }, {}
  while stack[1] do
    local depth = #stack
    local key, value = next(stack[depth], keys[depth])
    keys[depth] = key
    if type(key) == "nil" then
      is_open[stack[depth]], stack[depth] = nil, nil
    elseif type(value) == "table" and not (is_open[value] or identity.has(value)) then
      places[value] = (places[value] or 0) + 1
      if places[value] == 1 then
        is_open[value], stack[depth + 1] = true, value
      end
    end
  end
  return places
end

---@param target table
---@param overrides table
---@param places table<table, integer>
---@param depth integer
local function separate(target, overrides, places, depth)
  for key, given in next, depth < MAX_DEPTH and overrides or {} do
    local own, inner_places = rawget(target, key), places
    if type(own) == "table" and places[own] then
      if places[own] > 1 then
        own = properties.copy(own, "Properties")
        rawset(target, key, own)
        inner_places = count_places(own)
      end
      if type(given) == "table" then
        separate(own, given, inner_places, depth + 1)
      end
    end
  end
end

---@param target table
---@param overrides any
return function(target, overrides)
  if type(overrides) == "table" then
    separate(target, overrides, count_places(target), 0)
  end
end
