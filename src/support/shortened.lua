-- Cuts a text to a length, and never inside a UTF-8 character.

---@param text string
---@param most_bytes integer
---@return string
return function(text, most_bytes)
  if #text <= most_bytes then
    return text
  end
  -- The bytes 128 to 191 continue a character, which has at most three of them.
  local length = most_bytes
  while length > most_bytes - 3 and text:find("^[\128-\191]", length + 1) do
    length = length - 1
  end
  return text:sub(1, length)
end
