-- Peers: the tables in which tolua++, cocos2d-x's binding, keeps the Lua fields of a C++ object's userdata.
local host = require("support.host")

local peers = {}

---@param caller string
---@return table
local function tolua_for(caller)
  return rawget(host.globals, "tolua")
    or error(caller .. "() - userdata needs tolua++, and there is no global 'tolua'", 0)
end

---Whether another library made the userdata. `getpeer` then returns its environment, which is usually `_G` and must
---not be written to.
---@param tolua table
---@param object userdata
---@return boolean
local function is_foreign(tolua, object)
  local bound_type = tolua.type and tolua.type(object)
  return bound_type == "userdata"
    or bound_type == "[undefined]"
    or rawequal(tolua.getpeer(object), host.globals)
end

---@param object userdata
---@return table peer made if it is missing
function peers.require(object)
  local tolua = tolua_for("setmetatableindex")
  if is_foreign(tolua, object) then
    error("setmetatableindex() - this userdata was not made by tolua++, so it cannot have a peer", 0)
  end
  local peer = tolua.getpeer(object)
  if not peer then
    peer = {}
    tolua.setpeer(object, peer)
  end
  return peer
end

---@param object userdata
---@return table? peer
function peers.find(object)
  local tolua = tolua_for("iskindof")
  return not is_foreign(tolua, object) and tolua.getpeer(object) or nil
end

---@param object userdata
---@param name any
---@return boolean is_native_kind whether its C++ class has that name or derives from it
---@return table? peer
function peers.inspect(object, name)
  local tolua = tolua_for("iskindof")
  if is_foreign(tolua, object) then
    return false, nil
  elseif tolua.iskindof then
    return tolua.iskindof(object, name) and true or false, tolua.getpeer(object)
  end
  -- Only cocos2d-x's tolua++ has iskindof. Without it we follow metatables, as a bound class has its base as
  -- its metatable.
  local bound_class = type(name) == "string" and getmetatable(object)
  while bound_class and tolua.type(bound_class) ~= "class " .. name do
    bound_class = getmetatable(bound_class)
  end
  return bound_class and true or false, tolua.getpeer(object)
end

return peers
