-- Adds up the samples of one profile.

---@class fastclass.Account
---@field owner table|"game"|"not placed"
---@field seconds number
---@field kilobytes number
---@field this_tick number seconds
---@field worst_tick number seconds

---@class fastclass.Totals
---@field ticks integer
---@field accounts table<any, fastclass.Account> by owner
---@field by_prefab table<string, number> seconds
---@field by_function table<function, number> seconds
local Totals = {}
Totals.__index = Totals

---@return fastclass.Totals
function Totals.new()
  return setmetatable({ ticks = 0, accounts = {}, by_prefab = {}, by_function = {} }, Totals)
end

---@param owner table|"game"|"not placed"
---@return fastclass.Account
function Totals:account_of(owner)
  self.accounts[owner] = self.accounts[owner]
    or { owner = owner, seconds = 0, kilobytes = 0, this_tick = 0, worst_tick = 0 }
  return self.accounts[owner]
end

---@param owner table|"game"|"not placed"
---@param seconds number
---@param kilobytes number
---@param code? function
---@param prefab? string
function Totals:add(owner, seconds, kilobytes, code, prefab)
  local account = self:account_of(owner)
  account.seconds, account.kilobytes = account.seconds + seconds, account.kilobytes + kilobytes
  account.this_tick = account.this_tick + seconds
  account.worst_tick = math.max(account.worst_tick, account.this_tick)
  if code then
    self.by_function[code] = (self.by_function[code] or 0) + seconds
  end
  if prefab then
    self.by_prefab[prefab] = (self.by_prefab[prefab] or 0) + seconds
  end
end

function Totals:begin_tick()
  self.ticks = self.ticks + 1
  for _, account in pairs(self.accounts) do
    account.this_tick = 0
  end
end

return Totals
