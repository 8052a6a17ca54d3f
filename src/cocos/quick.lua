-- The module that `require "fastclass.cocos.quick"` returns: class() of quick-cocos2d-x.
local install = require("cocos.install")
local origin = require("class.origin")
local peers = require("cocos.peers")
local single_parent = require("cocos.single_parent")

local MAX_DEPTH = require("cocos.ancestry").MAX_DEPTH

local quick = { clone = require("support.deep_copy").any }

---@param name string
---@param parent any a class, a plain table or a creating function; anything else is ignored
---@return table
function quick.class(name, parent)
  if single_parent.is_native(parent) then
    return single_parent.native_class(name, parent)
  end
  local class = { ctor = function() end }
  if type(parent) == "table" then
    class = setmetatable({}, { __index = parent })
    class.super = parent
  end
  single_parent.finish_lua_class(name, class)
  origin.of[class] = origin.caller()
  return class
end

-- stylua: ignore
---The usual depths are written out, because LuaJIT abandons a trace that meets an inner loop.
---@param object any
---@param name any
---@return boolean
function quick.iskindof(object, name)
  local kind = type(object)
  local class = kind == "table" and getmetatable(object) or kind == "userdata" and peers.find(object)
  if not class then return false elseif class.__cname == name then return true end
  class = class.super
  if not class then return false elseif class.__cname == name then return true end
  class = class.super
  if not class then return false elseif class.__cname == name then return true end
  class = class.super
  if not class then return false end
  for _ = 1, MAX_DEPTH do
    if class.__cname == name then return true end
    class = class.super
    if not class then return false end
  end
  error("iskindof() - the chain of super is a cycle", 0)
end

function quick.install()
  install("fastclass.cocos.quick", quick, { "class", "iskindof", "clone" })
end

return quick
