-- Searches the parents of a cocos2d-x class, which it lists in `__supers`: for an inherited member, and for the name
-- that `iskindof` asks about. The usual numbers of parents are written out, because LuaJIT abandons a trace that
-- meets an inner loop.
local peers = require("cocos.peers")

---Each wraps the Lua function in one that does the common cases natively.
---@class fastclass.NativeCocos
---@field new_iskindof? fun(fallback: function): function
---@field new_search_supers? fun(fallback: function, class: table): function
local native = ...

---An ancestry this deep is taken for a cycle.
local MAX_DEPTH = 100000

local ancestry = { MAX_DEPTH = MAX_DEPTH }

---@param class table
---@return function index the `__index` of the metatable of a class with several parents
function ancestry.searcher(class)
  -- stylua: ignore
  local function search_supers(_, key)
    local supers = class.__supers
    local parent = supers[1]
    if parent == nil then return elseif parent[key] then return parent[key] end
    parent = supers[2]
    if parent == nil then return elseif parent[key] then return parent[key] end
    parent = supers[3]
    if parent == nil then return elseif parent[key] then return parent[key] elseif supers[4] == nil then return end
    for position = 4, #supers do
      parent = supers[position]
      if parent[key] then return parent[key] end
    end
  end
  return native.new_search_supers and native.new_search_supers(search_supers, class) or search_supers
end

-- stylua: ignore
---@param holder any a class, or a metatable whose `__index` is one
---@param name any
---@param depth integer
---@return boolean
local function descends(holder, name, depth)
  if type(holder) ~= "table" then return false end
  local class = rawget(holder, "__index")
  if type(class) ~= "table" then class = holder end
  if rawget(class, "__cname") == name or rawget(holder, "__cname") == name then return true end

  local supers = rawget(class, "__supers")
  if not supers or supers[1] == nil then return false end
  if depth == MAX_DEPTH then error("iskindof() - the chain of __supers is a cycle", 0) end
  depth = depth + 1
  if supers[2] == nil then return descends(supers[1], name, depth) end
  if descends(supers[1], name, depth) or descends(supers[2], name, depth) then return true end
  if supers[3] == nil then return false elseif descends(supers[3], name, depth) then return true end
  local position = 4
  while supers[position] ~= nil do
    if descends(supers[position], name, depth) then return true end
    position = position + 1
  end
  return false
end

---@param object any
---@param name any
---@return boolean
local function iskindof(object, name)
  local kind = type(object)
  if kind == "table" then
    local metatable = getmetatable(object)
    if type(metatable) == "table" and type(rawget(metatable, "__index")) == "function" then
      -- The object is itself a class with several parents, which its metatable does not list.
      for _, parent in ipairs(rawget(object, "__supers") or {}) do
        if descends(parent, name, 0) then
          return true
        end
      end
    end
    return descends(metatable, name, 0)
  elseif kind == "userdata" then
    local is_native_kind, peer = peers.inspect(object, name)
    return is_native_kind
      or (peer ~= nil and (descends(peer, name, 0) or descends(getmetatable(peer), name, 0)))
  end
  return false
end

ancestry.iskindof = native.new_iskindof and native.new_iskindof(iskindof) or iskindof

return ancestry
