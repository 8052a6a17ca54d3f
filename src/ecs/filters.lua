-- Filters, such as `{ Position, Velocity, without = { Frozen } }`: checking one, and testing an entity against it.
local arguments = require("ecs.arguments")
local component_types = require("ecs.component_types")

---A native function may put only 20 values on the stack.
local MAX_TYPES = 16

---A filter with the world's component types in place of classes.
---@class fastclass.Filter
---@field required fastclass.ComponentType[]
---@field without fastclass.ComponentType[]
---@field any fastclass.ComponentType[] empty if the filter has no `any`
---@field key string the same for filters that are written alike

local filters = {}

---@param list any
---@param title string
---@param seen table<table, true>
---@return string? problem
local function why_not_a_list(list, title, seen)
  if type(list) ~= "table" or not arguments.why_not_a_class(list) then
    return "list the component classes in a table: { Position, Velocity, without = { Frozen } }"
  end
  local count = 0
  for key in next, list do
    if type(key) == "number" then
      count = count + 1
      local problem = arguments.why_not_a_class(list[count]) or seen[list[count]] and "it is listed twice"
      if problem then
        return ("%s %d: %s"):format(title, count, problem)
      end
      seen[list[count]] = true
    elseif title ~= "type" or key ~= "without" and key ~= "any" then
      return ("a filter has types, `without` and `any`, and no %s"):format(tostring(key))
    end
  end
end

---@param given any
---@param may_be_empty boolean
---@return string? problem
function filters.why_not_a_filter(given, may_be_empty)
  local seen = {}
  local problem = why_not_a_list(given, "type", seen)
  for _, title in ipairs({ "without", "any" }) do
    if not problem and given[title] ~= nil then
      problem = why_not_a_list(given[title], title, seen)
    end
  end
  if problem then
    return problem
  elseif given.any and not given.any[1] then
    return "`any` is empty, so no entity can match; list a type or leave `any` out"
  elseif #given > MAX_TYPES or not (may_be_empty or next(seen)) then
    return ("list from 1 to %d component classes, or pass nil for a system that runs once"):format(MAX_TYPES)
  end
end

---@param world fastclass.World
---@param given table one that has passed `why_not_a_filter`
---@return fastclass.Filter
function filters.new(world, given)
  local key_parts = {}
  local function types_of(classes)
    local types = {}
    for position, class in ipairs(classes or {}) do
      types[position] = component_types.get(world, class)
      key_parts[#key_parts + 1] = types[position].key
    end
    key_parts[#key_parts + 1] = "/"
    return types
  end
  local required, without, any = types_of(given), types_of(given.without), types_of(given.any)
  return { required = required, without = without, any = any, key = table.concat(key_parts, " ") }
end

---@param types fastclass.ComponentType[]
---@param index integer
---@param toggled? fastclass.ComponentType
---@return integer
local function count_present(types, index, toggled)
  local count = 0
  for position = 1, #types do
    local component_type = types[position]
    if (component_type.store[index] ~= nil) ~= (component_type == toggled) then
      count = count + 1
    end
  end
  return count
end

---@param filter fastclass.Filter
---@param index integer
---@param toggled? fastclass.ComponentType one to count as absent if the entity has it, and as present if not
---@return boolean
function filters.matches(filter, index, toggled)
  return count_present(filter.required, index, toggled) == #filter.required
    and count_present(filter.without, index, toggled) == 0
    and (not filter.any[1] or count_present(filter.any, index, toggled) > 0)
end

return filters
