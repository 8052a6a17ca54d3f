-- Finds the variable that a class was assigned to, by reading the source where it was defined.
local host = require("support.host")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local pcall = host.pcall

local variables = {}

---How many lines above a constructor the `Class(` that takes it may be.
local LOOK_BACK = 3

---@param place fastclass.Place
---@return string?
local function text_of(place)
  if not place.file then
    return not place.chunk:find("^=") and place.chunk or nil
  elseif not host.open_file then
    return nil
  end
  -- The game's io.open raises for paths that it does not allow.
  local opened, file = pcall(host.open_file, (place.file:gsub("\\", "/")), "rb")
  if not (opened and file) then
    return nil
  end
  local text = file:read("*a")
  file:close()
  return text
end

---@param line? string
---@return string code without comments
local function code_of(line)
  return ((line or ""):gsub("%-%-%[%[.-%]%]", ""):gsub("%-%-.*", ""):gsub("<%s*const%s*>", ""))
end

---@param lines string[]
---@param place fastclass.Place
---@return string?
local function variable_in(lines, place)
  local above, line = "", code_of(lines[place.line])
  for number = place.line - LOOK_BACK, place.line - 1 do
    above = above .. code_of(lines[number]) .. " "
  end
  if not lines[place.line] or line:find("^%s*local%s+[%w_]+%s*,") then
    return nil
  end
  -- The place of a template is that of one of its hooks.
  local script = line:match("^%s*function%s+([%w_.]+):On%u")
  if script then
    return script
  end
  local code, fallback = above .. line, nil
  for name, callee, opening in code:gmatch("%f[%w_]([%a_][%w_.]*)%s*=%s*([%a_][%w_.]*)%s*()%(") do
    -- A call that starts further up counts if its arguments have only just begun.
    local arguments = above:sub(opening + 1)
    if opening > #above or not (arguments:find("%)") or arguments:find("function")) then
      if callee:lower():find("class") then
        return name
      elseif callee ~= "function" and not code:sub(#above, opening):find("function") then
        fallback = fallback or name
      end
    end
  end
  -- A class that its file returns is named after that.
  local is_returned = code:find("%f[%w_]return[%s(]+[%w_.]*[Cc]lass%s*%(")
  return fallback or is_returned and ("/" .. (place.file or "")):match("[/\\]([%a_][%w_]*)%.lua$") or nil
end

---@return fun(place: fastclass.Place): string? variable_at which reads each file once
function variables.reader()
  local lines_of = {}
  return function(place)
    local lines = lines_of[place.chunk]
    if not lines then
      lines = {}
      for line in ((text_of(place) or ""):gsub("\r\n?", "\n") .. "\n"):gmatch("([^\n]*)\n") do
        lines[#lines + 1] = line
      end
      lines_of[place.chunk] = lines
    end
    return variable_in(lines, place)
  end
end

return variables
