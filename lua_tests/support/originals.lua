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

function originals.tracking_class()
  local path = originals.class_path()
  local source, edits = read(path):gsub("TrackClassInstances = false", "TrackClassInstances = true")
  assert(edits == 1, path .. " has no tracking switch")
  return originals.run(source, "@" .. path, { CWD = ".", global = function() end })
end

originals.read = read

return originals
