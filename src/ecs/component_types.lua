-- What a world knows about one class of components, whatever library made the class.
--
-- The world holds this record weakly. Entities, filters and a pool that is in use keep it alive, so a class that was
-- reloaded is let go with its last component.
local dialects = require("support.dialects")
local is_callable = require("support.is_callable")

---Each entity's first component of one type, by index.
---@alias fastclass.Store table<integer, table>

---@class fastclass.ComponentType
---@field class table
---@field dialect fastclass.Dialect
---@field key string tells it from the world's other types, in the keys of sets and filters
---@field store fastclass.Store
---@field lists table<fastclass.MatchList, true> weakly, those whose filters name it
---@field construct (fun(...: any): table)|false makes an instance. False for a plain-Lua class, as its `new` might want
---a colon or a dot
---@field make (fun(...: any): table)|false `construct`, or a function that first tries the pool
---@field has_setters boolean whether setting a component's `entity` may run code
---@field is_plain boolean whether every table that has the class as its metatable is an instance, without setters
---@field has_updated boolean whether any of its components has had `Update` or a native twin
---@field needs_care boolean `has_setters or has_updated`: removing a component takes more than clearing its `entity`
---@field ancestors table<table, true>|false with the class itself; false until it is needed
---@field pool fastclass.Pool|false

local WEAK_KEYS = { __mode = "k" }

local component_types = {}

---@param class table
---@param factory_key? string
---@return any callable or false
local function constructor_of(class, factory_key)
  if factory_key then
    return function(...)
      return class[factory_key](...)
    end
  end
  return is_callable(class) and class
end

---@param world fastclass.World
---@param class table
---@return fastclass.ComponentType
function component_types.get(world, class)
  local component_type = world._component_types[class]
  if not component_type then
    local dialect = dialects.of(class) or dialects.plain
    local construct = constructor_of(class, dialect.factory_key)
    local has_setters = rawget(dialects.methods_of(dialect, class), "__newindex") ~= nil
    world._last_number = world._last_number + 1
    component_type = {
      class = class,
      dialect = dialect,
      key = ("%x"):format(world._last_number),
      store = {},
      lists = setmetatable({}, WEAK_KEYS),
      construct = construct,
      make = construct,
      needs_care = has_setters,
      has_setters = has_setters,
      is_plain = dialect.is_own_metatable == true and not has_setters,
      has_updated = false,
      ancestors = false,
      pool = false,
    }
    world._component_types[class], world._stores[class] = component_type, component_type.store
  end
  return component_type
end

---@param component_type fastclass.ComponentType
---@param ancestor table
---@return boolean
function component_types.descends_from(component_type, ancestor)
  if not component_type.ancestors then
    local ancestors, queue = { [component_type.class] = true }, { component_type.class }
    for _, class in ipairs(queue) do
      for _, parent in ipairs((dialects.of(class) or dialects.plain).parents(class)) do
        if type(parent) == "table" and not ancestors[parent] then
          ancestors[parent], queue[#queue + 1] = true, parent
        end
      end
    end
    component_type.ancestors = ancestors
  end
  return component_type.ancestors[ancestor] == true
end

return component_types
