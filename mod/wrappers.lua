-- Wraps some of the game's functions while a command runs, and restores the originals afterwards.

---@type fastclass.ModContext
local context = ...
local GLOBAL, upvalues = context.GLOBAL, context.require("support.upvalues")

---The game's engine may have taken its references before other mods wrapped these globals.
local globals_at_load = {}
for name, value in next, GLOBAL do
  globals_at_load[name] = type(value) == "function" and value or nil
end

---@alias fastclass.Around fun(original: function, ...: any): ...

---@class fastclass.Wrappers
---@field installed { holder: table, key: any, wrapper: function }[]
---@field is_removed? boolean
local Wrappers = {
  ---@type table<function, function> for each wrapper that is in use
  original_of = {},
}
Wrappers.__index = Wrappers

---Returns its arguments. `return pass(f())` keeps the caller on the stack, which `return f()` would not.
function Wrappers.pass(...)
  return ...
end

---@return fastclass.Wrappers
function Wrappers.new()
  return setmetatable({ installed = {} }, Wrappers)
end

---Does nothing unless `holder[key]` is a function.
---@param holder any
---@param key any
---@param around fastclass.Around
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
  Wrappers.original_of[wrapper] = original
  table.insert(self.installed, { holder = holder, key = key, wrapper = wrapper })
end

---@param name string
---@return table<function, true> versions the global, and the functions that it has replaced
local function versions_of(name)
  local versions, current = { [globals_at_load[name] or false] = true }, rawget(GLOBAL, name)
  local pending = { type(current) == "function" and current or nil }
  for _, version in ipairs(pending) do
    versions[version] = true
    -- A mod's wrapper has what it replaced as an upvalue. The game's own function has its helpers there.
    for _, _, value in upvalues.each(version) do
      local is_wrapper = type(value) == "function"
        and not debug.getinfo(version, "S").source:find("^@?scripts/")
      pending[#pending + 1] = is_wrapper and not versions[value] and #pending < 100 and value or nil
    end
  end
  return versions
end

---Wraps a global that the engine calls. The engine keeps the most important ones in the registry, and calls those.
---@param name string
---@param around fastclass.Around
function Wrappers:install_entry(name, around)
  local versions, registry = versions_of(name), debug.getregistry()
  for key, value in next, registry do
    if value and versions[value] then
      self:install(registry, key, around)
    end
  end
  self:install(GLOBAL, name, around)
end

---If a mod has wrapped one of ours meanwhile, its wrapper stays, and ours only passes the call on.
function Wrappers:remove_all()
  local registry, own = debug.getregistry(), {}
  for _, entry in ipairs(self.installed) do
    own[entry.wrapper], Wrappers.original_of[entry.wrapper] = Wrappers.original_of[entry.wrapper], nil
    if rawget(entry.holder, entry.key) == entry.wrapper then
      rawset(entry.holder, entry.key, own[entry.wrapper])
    end
  end
  -- The engine may have taken a reference to a wrapper.
  for key, value in next, registry do
    registry[key] = own[value] or value
  end
  self.is_removed, self.installed = true, {}
end

return Wrappers
