-- Making an empty instance in Lua.
local host = require("support.host")
local items = require("engine.shape")

local setmetatable = host.setmetatable
local REMAINING, ROOM, SLOT_ROOM = items.REMAINING, items.ROOM, items.SLOT_ROOM

-- Only a table constructor makes a table at its final size: its count of entries, rounded up to a
-- power of two. The key is a variable, or LuaJIT would copy a template that has only one node.
-- stylua: ignore
---@param room integer
---@param k "_"
---@return table
local function with_room(room, k)
  if room < 4 then
    return room == 2 and { [k] = nil, [k] = nil } or {}
  end
  return room == 4 and { [k] = nil, [k] = nil, [k] = nil }
    or room == 8 and { [k] = nil, [k] = nil, [k] = nil, [k] = nil, [k] = nil }
    or { [k] = nil, [k] = nil, [k] = nil, [k] = nil, [k] = nil, [k] = nil, [k] = nil, [k] = nil, [k] = nil }
end

---@param observer fastclass.Observer
---@param extra_setter? function
---@return fastclass.Allocate
return function(observer, extra_setter)
  return function(props, shape, metatable)
    local room, k = shape[ROOM], "_"
    -- For the commonest sizes, a call would cost half of what the room saves.
    local object = room == 4 and { [k] = nil, [k] = nil, [k] = nil }
      or room == 8 and { [k] = nil, [k] = nil, [k] = nil, [k] = nil, [k] = nil }
      or with_room(room, k)
    if props ~= nil then
      local slots = with_room(shape[SLOT_ROOM], k)
      object._ = slots
      if extra_setter then
        slots._ = { nil, extra_setter }
      end
      for key, setter in pairs(props) do
        slots[key] = { nil, setter }
      end
    end
    -- This must be read after a comparison. LuaJIT checks its type at every turn of a loop, and would otherwise
    -- have to be able to resume in the previous constructor, and so to make all that that one makes.
    local remaining = shape[REMAINING]
    if remaining > observer[1] then
      shape[REMAINING] = remaining - 1
      return (setmetatable(object, metatable))
    end
    return (observer.meet(shape, setmetatable(object, metatable), props))
  end
end
