-- class() of quick-cocos2d-x as docs/cocos.md describes it, in plain Lua: an oracle and a baseline.
-- luacheck: read globals tolua
function class(name, parent)
  local has_parent = type(parent) == "table"
  local is_native = type(parent) == "function" or (has_parent and parent.__ctype == 1)
  local made = has_parent and {} or { ctor = function() end }
  if is_native then
    for key, member in pairs(has_parent and parent or { __create = parent }) do
      made[key] = member
    end
  elseif has_parent then
    setmetatable(made, { __index = parent })
  end
  made.super = has_parent and parent or nil
  made.__cname = name
  made.__ctype = is_native and 1 or 2

  if is_native then
    function made.new(...)
      local object = made.__create(...)
      for key, member in pairs(made) do
        object[key] = member
      end
      object.class = made
      object:ctor(...)
      return object
    end
    return made
  end
  made.__index = made
  function made.new(...)
    local object = setmetatable({}, made)
    object.class = made
    object:ctor(...)
    return object
  end
  return made
end

function iskindof(object, name)
  local kind = type(object)
  local ancestor = kind == "table" and getmetatable(object) or kind == "userdata" and tolua.getpeer(object)
  while ancestor and ancestor.__cname ~= name do
    ancestor = ancestor.super
  end
  return ancestor and true or false
end
