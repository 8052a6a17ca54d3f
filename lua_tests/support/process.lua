-- Runs Lua code in a new interpreter, for specs that need a state of their own.
-- `environment` has variables for every command, beyond those that this process has.
local process = { environment = {} }

local function quoted(word)
  return "'" .. word:gsub("'", "'\\''") .. "'"
end

-- Returns what the command printed, with a last line that says so if it failed.
function process.shell(command)
  for name, value in pairs(process.environment) do
    command = ("export %s=%s; %s"):format(name, quoted(value), command)
  end
  local child = assert(io.popen("(" .. command .. ') 2>&1 || echo "exit status $?"'))
  local output = child:read("*a")
  child:close()
  return output
end

-- `settings` are environment variables. LUA is the interpreter.
function process.lua(code, settings)
  settings = settings or {}
  local words = { "env" }
  for name, value in pairs(settings) do
    words[#words + 1] = quoted(name .. "=" .. value)
  end
  words[#words + 1] = settings.LUA or assert(os.getenv("LUA"), "set LUA to the interpreter")
  words[#words + 1] = "-e " .. quoted(code)
  return process.shell(table.concat(words, " "))
end

-- The words of an environment variable that scripts/test/all.sh sets.
function process.words(variable)
  local list = {}
  for word in assert(os.getenv(variable), "set " .. variable):gmatch("%S+") do
    list[#list + 1] = word
  end
  return list
end

return process
