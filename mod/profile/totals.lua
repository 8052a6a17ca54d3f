-- Adds up the samples of one profile, or of one tick.

---@alias fastclass.Payer table[]|"game"|"not placed"

---@class fastclass.Account
---@field seconds number
---@field own_seconds number those in the owner's own code
---@field kilobytes number
---@field this_tick number seconds
---@field worst_tick number seconds
---@field by_function table<function, number> seconds
---@field by_prefab table<string, number> seconds

---@class fastclass.Totals
---@field ticks integer
---@field seconds number
---@field accounts table<fastclass.Payer, fastclass.Account>
local Totals = { NOT_PLACED = { owner = "not placed" } }
Totals.__index = Totals

---@return fastclass.Totals
function Totals.new()
  return setmetatable({ ticks = 0, seconds = 0, accounts = {} }, Totals)
end

---@param amounts table<any, number>
---@return any[] keys the largest amount first
function Totals.largest_first(amounts)
  local keys = {}
  for key, amount in pairs(amounts) do
    keys[#keys + 1] = amount > 0 and key or nil
  end
  table.sort(keys, function(first, second)
    return amounts[first] > amounts[second]
  end)
  return keys
end

---@param owner fastclass.Payer
---@return fastclass.Account
function Totals:account_of(owner)
  self.accounts[owner] = self.accounts[owner]
    or {
      seconds = 0,
      own_seconds = 0,
      kilobytes = 0,
      this_tick = 0,
      worst_tick = 0,
      by_function = {},
      by_prefab = {},
    }
  return self.accounts[owner]
end

---@param account fastclass.Account
---@param verdict fastclass.Verdict
---@param seconds number
local function add_seconds(account, verdict, seconds)
  account.seconds = account.seconds + seconds
  account.own_seconds = account.own_seconds + (verdict.is_own_code and seconds or 0)
  if verdict.code then
    account.by_function[verdict.code] = (account.by_function[verdict.code] or 0) + seconds
  end
  if verdict.prefab then
    account.by_prefab[verdict.prefab] = (account.by_prefab[verdict.prefab] or 0) + seconds
  end
end

---@param verdict fastclass.Verdict|{ owner: "not placed" }
---@param seconds number
---@param kilobytes number
function Totals:add(verdict, seconds, kilobytes)
  local account = self:account_of(verdict.owner)
  add_seconds(account, verdict, seconds)
  self.seconds, account.kilobytes = self.seconds + seconds, account.kilobytes + kilobytes
  account.this_tick = account.this_tick + seconds
  account.worst_tick = math.max(account.worst_tick, account.this_tick)
end

---Moves time that earlier ticks counted as "not placed" to the owner that has since been found.
---@param verdict fastclass.Verdict
---@param seconds number
function Totals:place(verdict, seconds)
  local unplaced = self:account_of("not placed")
  unplaced.seconds = math.max(unplaced.seconds - seconds, 0)
  add_seconds(self:account_of(verdict.owner), verdict, seconds)
end

function Totals:begin_tick()
  self.ticks = self.ticks + 1
  for _, account in pairs(self.accounts) do
    account.this_tick = 0
  end
end

return Totals
