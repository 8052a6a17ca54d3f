-- Tracking's own results and records. A search does not look inside them, so they are never reported as holders.

local excluded = {}

---@type table<table, true>
excluded.all = setmetatable({}, { __mode = "k" })
excluded.all[excluded.all] = true

---@generic T: table
---@param own T
---@return T
function excluded.add(own)
  excluded.all[own] = true
  return own
end

return excluded
