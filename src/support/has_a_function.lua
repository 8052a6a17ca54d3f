-- Whether any raw value of a table is a function. Classes and scripts have some, and plain data has none.

---@param value table
---@return boolean
return function(value)
  for _, member in next, value do
    if type(member) == "function" then
      return true
    end
  end
  return false
end
