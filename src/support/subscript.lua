-- Writes a key as a step of a path: `.name`, `[7]` or `["a b"]`.

local KEYWORDS = {}
for word in
  ([[and break do else elseif end false for function goto if in local nil not or repeat return
  then true until while]]):gmatch("%a+")
do
  KEYWORDS[word] = true
end

---@param key any
---@return string
return function(key)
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
