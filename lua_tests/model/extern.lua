-- class() of cocos2d-x 3.3 as docs/cocos.md describes it, in plain Lua: an oracle and a baseline.
-- luacheck: read globals clone
local function copy_into(target, source)
  for key, member in pairs(source) do
    target[key] = member
  end
  return target
end

function class(name, parent)
  local has_parent = type(parent) == "table"
  local made
  local is_native = type(parent) == "function" or (has_parent and parent.__ctype == 1)
  if is_native then
    made = has_parent and copy_into({}, parent) or {}
    made.__create = not has_parent and parent or parent.__create
    made.ctor = function() end
  else
    made = has_parent and clone(parent) or { ctor = function() end }
  end
  if has_parent then
    made.super = parent
  end
  made.__cname = name
  made.__ctype = is_native and 1 or 2

  if is_native then
    function made.new(...)
      local object = copy_into(made.__create(...), made)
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
