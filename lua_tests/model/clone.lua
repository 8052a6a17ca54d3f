-- The `clone` that both generations of cocos2d-x have, in plain Lua. Like the other models, it
-- costs what its original costs: a closure for each call, and a call for each key and value.
function clone(root)
  local copies = {}
  local function duplicate(source)
    if type(source) ~= "table" then
      return source
    elseif copies[source] then
      return copies[source]
    end
    local copy = {}
    copies[source] = copy
    for key, item in pairs(source) do
      copy[duplicate(key)] = duplicate(item)
    end
    return setmetatable(copy, getmetatable(source))
  end
  return duplicate(root)
end
