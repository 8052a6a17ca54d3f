-- What a world knows about one component type, whatever dialect of class it is.
local dialects = require("support.dialects")
local host = require("support.host")

local getmetatable, ipairs, rawget, type = host.getmetatable, host.ipairs, host.rawget, host.type

---@alias fastclass.Tell fun(books: table, entity: table)

---What a roster wants when a type comes or goes. Each is called only if the books have its gate, which
---saves most calls.
---@class fastclass.Listener
---@field roster fastclass.Roster|false false once it has been removed
---@field put fastclass.Tell
---@field put_gate any
---@field drop fastclass.Tell
---@field drop_gate any

---It also stands in an entity's books for the first component of its type.
---@class fastclass.Kind: fastclass.Attachment
---@field factory_key string|false
---@field constructor_key? string
---@field ancestors table<table, true> the type too
---@field listeners fastclass.Listener[]
---@field put fastclass.Tell|false that of every listener
---@field drop fastclass.Tell|false likewise
---@field renew? fastclass.Renew nil if instances cannot be reused
---@field is_watched boolean whether a query with callbacks names it
---@field has_updated boolean whether any instance has been among the updaters
---@field spare_attachments fastclass.Attachment[]|false false until an entity has had two instances at once
---@field pool (table|false)[]
---@field pooled integer

local kinds = {}

---@param value any
---@return string? problem
function kinds.why_not_a_class(value)
  if type(value) == "string" then
    return "pass the class itself, not its name"
  elseif type(value) ~= "table" then
    return ("expected a component class, got %s"):format(type(value))
  end
  local metatable = getmetatable(value)
  if not (dialects.of(value) or type(metatable) == "table" and rawget(metatable, "__call")) then
    return "expected a component class, as Class(...) or class(...) returns, not an instance or a plain table"
  end
end

---@param class table
---@return table<table, true>
local function ancestors_of(class)
  local ancestors, queue = { [class] = true }, { class }
  for _, ancestor in ipairs(queue) do
    for _, parent in ipairs(dialects.parents_of(ancestor)) do
      if type(parent) == "table" and not ancestors[parent] then
        ancestors[parent], queue[#queue + 1] = true, parent
      end
    end
  end
  return ancestors
end

---@param known table<table, fastclass.Kind>
---@param class table
---@return fastclass.Kind
function kinds.get(known, class)
  if not known[class] then
    -- Any other table that can be called will do as a type, without a pool.
    local dialect = dialects.of(class)
    local kind = {
      type = class,
      component = false,
      is_plain = rawget(class, "__newindex") == nil,
      factory_key = dialect and dialect.factory_key or false,
      constructor_key = dialect and dialect.constructor_key,
      ancestors = ancestors_of(class),
      listeners = {},
      put = false,
      drop = false,
      renew = dialect and dialect.renewer(class),
      is_watched = false,
      has_updated = false,
      spare_attachments = false,
      pool = {},
      pooled = 0,
    }
    kind.kind = kind
    known[class] = kind
  end
  return known[class]
end

---One function for all the listeners, with no loop for LuaJIT to stumble on.
---@param listeners fastclass.Listener[]
---@param event "put"|"drop"
---@return fastclass.Tell|false
local function joined(listeners, event)
  ---@type fastclass.Tell|false
  local all = #listeners % 2 == 1 and listeners[#listeners][event]
  for position = #listeners - #listeners % 2, 2, -2 do
    local first, second, rest = listeners[position - 1], listeners[position], all
    local gate, tell, other_gate, tell_other =
      first[event .. "_gate"], first[event], second[event .. "_gate"], second[event]
    function all(books, entity)
      if books[gate] then
        tell(books, entity)
      end
      if books[other_gate] then
        tell_other(books, entity)
      end
      if rest then
        return rest(books, entity)
      end
    end
  end
  return all
end

---Has the listeners joined anew when they are next needed, so that a change of systems takes constant time.
---@param kind fastclass.Kind
function kinds.review_listeners(kind)
  local function on_first(event)
    return function(books, entity)
      local listeners = {}
      for _, listener in ipairs(kind.listeners) do
        listeners[#listeners + 1] = listener.roster and listener or nil
      end
      kind.listeners, kind.put, kind.drop = listeners, joined(listeners, "put"), joined(listeners, "drop")
      return kind[event] and kind[event](books, entity)
    end
  end
  kind.put, kind.drop = on_first("put"), on_first("drop")
end

return kinds
