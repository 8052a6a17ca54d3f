-- `addsetter`, `makereadonly` and `removesetter`: turning a field of one instance into a prop, and back.
local host = require("support.host")

local setters = {}

---The setter of read-only fields. Serializers save it with `string.dump`, which drops upvalues, so it
---must have none: it reads `assert` from the globals.
---@param new any
---@param old any
local function refuse_change(_, new, old)
  assert(new == old, "Cannot change read only property") -- luacheck: read globals assert
end

---Gives `object[key]` that setter, and moves the field into a slot if it has none yet.
---@param object table
---@param key any
---@param setter any
---@param unsupported string the error for an object whose class has no props
local function set_setter(object, key, setter, unsupported)
  local slots = rawget(object, "_")
  host.assert(slots ~= nil, unsupported)
  local slot = slots[key]
  if slot ~= nil then
    slot[2] = setter
    return
  end
  slots[key] = { object[key], setter }
  rawset(object, key, nil)
end

---@param object table
---@param key any
function setters.makereadonly(object, key)
  set_setter(object, key, refuse_change, "Class does not support read only properties")
end

---@param object table
---@param key any
---@param setter function
function setters.addsetter(object, key, setter)
  set_setter(object, key, setter, "Class does not support property setters")
end

---@param object table
---@param key any
function setters.removesetter(object, key)
  local slots = rawget(object, "_")
  if slots == nil or slots[key] == nil then
    return
  end
  rawset(object, key, slots[key][1])
  slots[key] = nil
end

return setters
