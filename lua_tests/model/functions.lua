-- class() of cocos2d-x 3.17 as docs/cocos.md describes it, in plain Lua: an oracle and a baseline.
-- It is for tables only. As in the original, iskindof raises for some of them.
function setmetatableindex(target, index)
  assert(type(target) ~= "userdata")
  local meta = getmetatable(target) or {}
  if not meta.__index then
    meta.__index = index
    setmetatable(target, meta)
  elseif meta.__index ~= index then
    setmetatableindex(meta, index)
  end
end

local function complain(name, problem)
  error('class() - create class "' .. name .. '" with ' .. problem, 0)
end

function class(name, ...)
  local made, parents = { __cname = name }, {}
  for _, parent in ipairs({ ... }) do
    if type(parent) ~= "table" and type(parent) ~= "function" then
      complain(name, 'invalid super class type "' .. type(parent) .. '"')
    elseif type(parent) == "table" and not parent[".isclass"] then
      parents[#parents + 1] = parent
    elseif made.__create then
      complain(
        name,
        "more than one creating function" .. (type(parent) == "table" and " or native class" or "")
      )
    else
      made.__create = type(parent) == "function" and parent
        or function()
          return parent:create()
        end
    end
  end
  made.super, made.__supers, made.__index = parents[1], parents[1] and parents, made

  -- Made only where it is used: LuaJIT compiles a function worse once it has many.
  local first_truthy = #parents > 1
    and function(_, key)
      local candidates = made.__supers
      for position = 1, #candidates do
        local candidate = candidates[position]
        if candidate[key] then
          return candidate[key]
        end
      end
    end
  setmetatable(made, { __index = first_truthy or parents[1] })

  if not made.ctor then
    made.ctor = function() end
  end
  function made.new(...)
    local object
    if not made.__create then
      object = {}
    else
      object = made.__create(...)
    end
    setmetatableindex(object, made)
    object.class = made
    object:ctor(...)
    return object
  end
  function made.create(_, ...)
    return made.new(...)
  end
  return made
end

local function leads_to(holder, name)
  local target = rawget(holder, "__index")
  if (type(target) == "table" and rawget(target, "__cname") == name) or rawget(holder, "__cname") == name then
    return true
  end
  local parents = rawget(target, "__supers")
  if parents then
    for _, parent in ipairs(parents) do
      if leads_to(parent, name) then
        return true
      end
    end
  end
  return false
end

function iskindof(object, name)
  local meta = type(object) == "table" and getmetatable(object)
  if not meta then
    return false
  end
  return leads_to(meta, name)
end
