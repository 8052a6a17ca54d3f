-- Loads what fastclass is compared with: a model, or the real file if the environment names it.
local originals = {}

local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

local function setting(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

-- Runs `source` with globals of its own, which it returns. They start as a copy of the real ones.
function originals.run(source, name, extra_globals)
  local globals = {}
  for _, from in ipairs({ _G, extra_globals }) do
    for key, value in pairs(from) do
      globals[key] = value
    end
  end
  local setfenv = rawget(_G, "setfenv")
  if setfenv then
    setfenv(assert(loadstring(source, name)), globals)()
  else
    assert(load(source, name, "t", globals))()
  end
  return globals
end

function originals.class_path()
  local scripts = setting("DST_SCRIPTS")
  return scripts and scripts .. "/class.lua" or "lua_tests/model/class.lua"
end

function originals.class()
  local path = originals.class_path()
  return originals.run(read(path), "@" .. path)
end

-- What sets the older generation apart, as edits of the model.
originals.OLDER_TRAITS = {
  extra_slot = { "instance%._ = {}", "instance._ = { _ = { nil, ignore_write } }" },
  own_is_a = {
    "class%.is_a = descends_from",
    "function class.is_a(value, wanted) return class and descends_from(value, wanted) end",
  },
  no_is_class = { "class%.is_class = [%w_]+", "" },
  no_is_instance = { "function class%.is_instance.-\n  end", "" },
  no_reload = { "function ReloadedClass.-end", "" },
}

-- The text of the model with those traits, or with all. OLDER_SCRIPTS is a folder with a real file for the latter.
function originals.older_source(traits)
  if not traits and setting("OLDER_SCRIPTS") then
    return read(setting("OLDER_SCRIPTS") .. "/class.lua")
  end
  local source = "local function ignore_write() end " .. read("lua_tests/model/class.lua")
  for name, edit in pairs(originals.OLDER_TRAITS) do
    if not traits or traits[name] then
      local count
      source, count = source:gsub(edit[1], edit[2])
      assert(count > 0, "the model has changed: " .. name)
    end
  end
  return source
end

function originals.older_class()
  return originals.run(originals.older_source(), "@older class.lua")
end

function originals.tracking_class()
  local path = originals.class_path()
  local source, edits = read(path):gsub("TrackClassInstances = false", "TrackClassInstances = true")
  assert(edits == 1, path .. " has no tracking switch")
  return originals.run(source, "@" .. path, { CWD = ".", global = function() end })
end

-- `file` is "functions.lua" (3.17), "extern.lua" (3.3) or "quick.lua" (quick's functions.lua).
-- COCOS_SCRIPTS is a folder with the real ones.
function originals.cocos(file)
  local path = (setting("COCOS_SCRIPTS") or "lua_tests/model") .. "/" .. file
  -- The real functions.lua adds to these libraries, so it gets copies.
  local libraries = {}
  for _, name in ipairs({ "io", "math", "string", "table" }) do
    libraries[name] = setmetatable({}, { __index = _G[name] })
  end
  local globals = originals.run(read("lua_tests/model/clone.lua"), "@lua_tests/model/clone.lua")
  libraries.clone = globals.clone
  return originals.run(read(path), "@" .. path, libraries)
end

originals.read = read

return originals
