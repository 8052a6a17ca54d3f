-- Puts functions in the place of the game's for a while, and takes them away again.

---@class fastclass.Wrappers
---@field installed { holder: table, key: string, original: function, wrapper: function }[]
---@field is_removed? boolean
local Wrappers = {}
Wrappers.__index = Wrappers

---@return fastclass.Wrappers
function Wrappers.new()
  return setmetatable({ installed = {} }, Wrappers)
end

---Does nothing unless `holder[key]` is a function.
---@param holder any
---@param key string
---@param around fun(original: function, ...: any): ...
function Wrappers:install(holder, key, around)
  local original = type(holder) == "table" and rawget(holder, key)
  if type(original) ~= "function" then
    return
  end
  local function wrapper(...)
    if self.is_removed then
      return original(...)
    end
    return around(original, ...)
  end
  rawset(holder, key, wrapper)
  table.insert(self.installed, { holder = holder, key = key, original = original, wrapper = wrapper })
end

---If a mod has wrapped one of ours meanwhile, its wrapper stays, and ours only passes the call on.
function Wrappers:remove_all()
  self.is_removed = true
  for _, entry in ipairs(self.installed) do
    if rawget(entry.holder, entry.key) == entry.wrapper then
      rawset(entry.holder, entry.key, entry.original)
    end
  end
  self.installed = {}
end

return Wrappers
