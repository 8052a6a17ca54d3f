-- Reading and writing an instance that has props, in Lua.
--
-- Such an instance has a raw table `_` of slots, one `{ value, setter }` for each prop. The names of props are
-- absent from the instance itself, so each access reaches `__index` or `__newindex`.
local host = require("support.host")

local HAS_FAULTY_PAIRS = host.has_faulty_pairs

local props = {}

---Turns an empty table into an instance's `_`.
---@param slots table
---@param setters any the class's props
---@param extra_setter? function in the older generation, the setter of a slot called `_`
---@return table slots
function props.fill_slots(slots, setters, extra_setter)
  if extra_setter then
    slots._ = { nil, extra_setter }
  end
  if HAS_FAULTY_PAIRS then
    -- Spelt like this, the loop does without the faulty instruction, and takes a tenth longer.
    local step, state, first = pairs(setters)
    for key, setter in step, state, first do
      slots[key] = { nil, setter }
    end
  else
    for key, setter in pairs(setters) do
      slots[key] = { nil, setter }
    end
  end
  return slots
end

---@param object table
---@param key any
---@return any
function props.index(object, key)
  local slot = rawget(object, "_")[key]
  if slot == nil then
    return getmetatable(object)[key]
  end
  return slot[1]
end

---`index` for stock Lua, where calling `rawget` takes a fifth of a read. If the object has no raw `_`, then
---`object._` comes back here, and raises as class.lua does.
---@param object table
---@param key any
---@return any
function props.index_without_rawget(object, key)
  local slot
  if key ~= "_" then
    slot = object._[key]
  else
    slot = rawget(object, key)[key]
  end
  if slot == nil then
    return getmetatable(object)[key]
  end
  return slot[1]
end

---@param object table
---@param key any
---@param value any
function props.newindex(object, key, value)
  local slot = rawget(object, "_")[key]
  if slot ~= nil then
    local old = slot[1]
    slot[1] = value
    slot[2](object, value, old)
  else
    rawset(object, key, value)
  end
end

---`newindex` up to the call of the setter. The `direct` engine falls back on this and then calls the setter
---itself, because only one frame may lie between a setter and its caller.
---@param object table
---@param key any
---@param value any
---@return true? is_prop
---@return any setter
---@return any old
function props.store(object, key, value)
  local slot = rawget(object, "_")[key]
  if slot == nil then
    rawset(object, key, value)
    return nil
  end
  local old = slot[1]
  slot[1] = value
  return true, slot[2], old
end

return props
