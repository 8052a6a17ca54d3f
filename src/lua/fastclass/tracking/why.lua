-- Puts into words the shortest chain of strong references that keeps an object alive.
local visit_references = require("fastclass.tracking.references")

---@type fun(target: any, globals: table): table
local search = require("fastclass.native.holders") or require("fastclass.tracking.search")

local KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or repeat return
  then true until while]]):gmatch("%a+")
do
  KEYWORDS[word] = true
end

---@param key any
---@return string
local function subscript(key)
  local kind = type(key)
  if kind == "string" and key:find("^[%a_][%w_]*$") and not KEYWORDS[key] then
    return "." .. key
  elseif kind == "string" then
    local escaped = key:gsub('[%c"\\]', function(character)
      return character:find("%c") and ("\\%03d"):format(character:byte()) or "\\" .. character
    end)
    return '["' .. escaped .. '"]'
  elseif kind == "number" then
    return "[" .. key .. "]"
  elseif kind == "boolean" then
    return key and "[true]" or "[false]"
  end
  return "[<" .. kind .. ">]"
end

---@param holder any
---@param wanted any
---@return string
local function step_between(holder, wanted)
  local step
  visit_references(holder, function(held, relation, detail)
    if step or not rawequal(held, wanted) then
      return
    elseif relation:find("field") then
      step = subscript(detail)
    else
      step = " -> " .. relation .. (detail and " " .. detail or "")
    end
  end)
  -- The native search sees more than Lua's debug library, if the host has that at all.
  return step or (type(holder) == "function" and " -> upvalue" or " -> reference")
end

---@param object table|function|userdata|thread
---@return string?
return function(object)
  local kind = type(object)
  if kind ~= "table" and kind ~= "function" and kind ~= "userdata" and kind ~= "thread" then
    error("expected a table, function, userdata or coroutine, got " .. kind, 2)
  end
  local holders = search(object, _G)
  if holders[object] == nil then
    return nil
  end

  local chain = { object }
  while holders[chain[#chain]] ~= true do
    chain[#chain + 1] = holders[chain[#chain]]
  end
  local steps = { rawequal(chain[#chain], _G) and "_G" or "registry" }
  for position = #chain, 2, -1 do
    steps[#steps + 1] = step_between(chain[position], chain[position - 1])
  end
  return (table.concat(steps):gsub("^_G%.", ""))
end
