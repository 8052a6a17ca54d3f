-- A mod's function is on the stack, and is calling code that is not the mod's. If the mod chose that call, it pays for
-- it. If it is only a wrapper, the call would have been made anyway: we say that it *passes on* the call, and it does
-- not pay. This file tells the two apart. In doubt the mod does not pay, as accusing an innocent mod is the worse
-- mistake.

---@type fastclass.ModContext
local context = ...
local GLOBAL, mods, upvalues = context.GLOBAL, context.load("mods"), context.require("support.upvalues")

---One running function, as `debug.getinfo` describes it. A list of them goes from the innermost outwards.
---@class fastclass.Frame
---@field func function
---@field name? string by which it was called
---@field namewhat? string
---@field istailcall? boolean whether Lua has forgotten the function that was called in its place
---@field owner table[]|"game"
---@field first any its first argument
---@field entity? table the one whose task it is calling

---@class fastclass.Knowledge
---@field names fastclass.PublicNames
---@field relays fastclass.Relays

---@param holder any
---@param name any
---@return any
local function member(holder, name)
  return type(holder) == "table" and rawget(holder, name or false) or nil
end

---@param known fastclass.Knowledge
---@param frame fastclass.Frame
---@return boolean is_by_name whether the caller spelt out its public name
local function was_called_by_name(known, frame)
  local is_looked_up = frame.namewhat == "global" or frame.namewhat == "field"
  return frame.namewhat == "method"
    or is_looked_up and member(known.names.of[frame.func], frame.name)
    or false
end

---@param known fastclass.Knowledge
---@param frame fastclass.Frame
---@return boolean holds whether one of its upvalues looks like the function that it has replaced
local function holds_replaced_function(known, frame)
  for _, _, value in upvalues.each(frame.func) do
    local is_nameless = type(value) == "function" and not known.names.of[value]
    if is_nameless and mods.of_source(mods.place_of(value)) ~= mods.of_source(mods.place_of(frame.func)) then
      return true
    end
  end
  return false
end

---Whether a mod's frame has the callee's name, as a global, or on the callee's object or that object's class.
---@param known fastclass.Knowledge
---@param frames fastclass.Frame[]
---@param position integer of the callee's caller
---@return boolean
local function stands_in_callees_place(known, frames, position)
  local callee = frames[position - 1]
  local class = type(callee.first) == "table" and getmetatable(callee.first)
  -- The frame may lie further out, behind helpers and the wrappers of other mods.
  while frames[position] and frames[position].owner ~= "game" do
    local code = frames[position].func
    for name in next, known.names.of[callee.func] or {} do
      if
        member(callee.first, name) == code
        or member(class, name) == code
        or member(GLOBAL, name) == code
      then
        return true
      end
    end
    position = position + 1
  end
  return false
end

---Whether the game calls this function because it has taken the place of one of the game's.
---@param known fastclass.Knowledge
---@param frames fastclass.Frame[]
---@param position integer
---@return boolean
local function is_replacement(known, frames, position)
  local frame, caller = frames[position], frames[position + 1]
  if known.names.is_in_game(frame.func) or member(frame.first, frame.name) == frame.func then
    return not (caller and frame.name) or was_called_by_name(known, frame)
  end
  local is_behind_other_mod = caller and caller.owner ~= "game" and caller.owner ~= frame.owner
  return is_behind_other_mod
      and rawequal(caller.first, frame.first)
      and is_replacement(known, frames, position + 1)
    or false
end

---@param known fastclass.Knowledge
---@param frames fastclass.Frame[]
---@param position integer of a mod's frame that is not the innermost
---@return boolean is_passing_on
return function(known, frames, position)
  local frame, callee = frames[position], frames[position - 1]
  if callee.istailcall then
    -- After a tail call Lua no longer knows which function was called, so we go by the mod's function alone.
    return is_replacement(known, frames, position)
      or holds_replaced_function(known, frame)
      or known.relays.is_relay(frame.func)
  elseif
    callee.owner == frame.owner
    and not (callee.namewhat == "method" and rawequal(callee.first, (frames[position - 2] or callee).first))
  then
    -- The callee is the same mod's helper, and only passes the call on, so this function does too. The exception is a
    -- method called on the same object, which the mod may have chosen.
    return true
  elseif not was_called_by_name(known, callee) then
    -- A mod that keeps a public function in a local still chose it. One that it calls from a field of another name, or
    -- from a relay, was handed to it.
    if not known.names.of[callee.func] or callee.namewhat == "field" or known.relays.is_relay(frame.func) then
      return true
    end
  end
  -- A wrapper must keep the function that it replaced. If no upvalue has that, we take the callee for it, saved under
  -- another name.
  return stands_in_callees_place(known, frames, position)
    or rawequal(callee.first, frame.first)
      and is_replacement(known, frames, position)
      and not holds_replaced_function(known, frame)
end
