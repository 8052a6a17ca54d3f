-- Moves a reloaded script into the table that its instances already have.
--
-- Running the file again has made a fresh table. The file's locals and registrations point to that, so a search
-- replaces those references. The search is bounded, as a game has many objects. For any reference that it does not
-- reach, the fresh table is emptied and forwards to the script.
local host = require("support.host")
local upvalues = require("support.upvalues")

---How many references the search looks at, nearest first: in all, and in any one table.
local MAX_REFERENCES, MAX_IN_ONE_TABLE = 100000, 10000

local reload = {}

---@param fresh table
---@param script table
local function replace_references(fresh, script)
  local queue, is_seen, budget =
    { script, host.globals }, { [script] = true, [host.globals] = true }, MAX_REFERENCES
  ---@return boolean is_fresh
  local function look_at(value)
    budget = budget - 1
    if rawequal(value, fresh) then
      return true
    elseif (type(value) == "table" or type(value) == "function") and not is_seen[value] then
      is_seen[value], queue[#queue + 1] = true, value
    end
    return false
  end

  for _, holder in ipairs(queue) do
    if budget < 0 then
      break
    elseif type(holder) == "table" then
      local stop = budget - MAX_IN_ONE_TABLE
      for key, value in next, holder do
        if look_at(value) then
          rawset(holder, key, script)
        elseif budget < stop then
          break
        end
      end
      if rawget(holder, fresh) ~= nil then
        rawset(holder, script, rawget(holder, fresh))
        rawset(holder, fresh, nil)
      end
    elseif debug.setupvalue then
      for position, _, value in upvalues.each(holder) do
        if look_at(value) then
          debug.setupvalue(holder, position, script)
        end
      end
    end
  end
end

---Makes all that points to `fresh` lead to `script`.
---@param fresh table
---@param script table
function reload.redirect(fresh, script)
  replace_references(fresh, script)
  for key in next, fresh do
    -- Keep the metamethods: the file may have made objects that have `fresh` as their metatable.
    if type(key) ~= "string" or key:sub(1, 2) ~= "__" then
      rawset(fresh, key, nil)
    end
  end
  pcall(setmetatable, fresh, { __index = script, __newindex = script, fastclass_reloaded_into = script })
end

---@param script table gets the members of `fresh`
---@param fresh table
---@param old_members table<any, true> the keys that it loses
function reload.refill(script, fresh, old_members)
  for key in next, old_members do
    rawset(script, key, nil)
  end
  for key, member in next, fresh do
    rawset(script, key, member)
  end
  pcall(setmetatable, script, getmetatable(fresh))
end

---@param value table
---@return table script the one that `value` forwards to, or else `value`
function reload.current(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, "fastclass_reloaded_into") or value
end

return reload
