-- Finds the variable that a class was assigned to, by reading the source where it was defined.
local host = require("support.host")

local pcall, rawget, table, tonumber, type = host.pcall, host.rawget, host.table, host.tonumber, host.type

local names = {}

---How many lines above a constructor the `Class(` that takes it may be.
local LOOK_BACK = 3

---@class fastclass.Place
---@field source string file and line, for people
---@field chunk? string the chunk's name, which for a string chunk is its text
---@field line? integer

---@param origin fastclass.Origin
---@return fastclass.Place
function names.place_of(origin)
  local line, chunk
  local debug = rawget(host.globals, "debug")
  if type(origin) == "string" then
    line, chunk = origin:match("^(%d+):(.*)")
  elseif type(origin) == "function" and debug then
    local info = debug.getinfo(origin, "S")
    line, chunk = info.linedefined, info.source
  end
  line = tonumber(line)
  if not line or line < 1 then
    return { source = "unknown" }
  end
  local file = chunk:match("^[@=](.*)") or ('[string "%.40s"]'):format(chunk:match("^%s*([^\r\n]*)"))
  return { source = ("%s:%d"):format(file, line), chunk = chunk, line = line }
end

---@param chunk string
---@return string?
local function text_of(chunk)
  local path, io = chunk:match("^@(.*)"), rawget(host.globals, "io")
  if not path then
    return not chunk:find("^=") and chunk or nil
  elseif not io then
    return nil
  end
  -- The game's io.open raises for paths that it does not allow.
  local opened, file = pcall(io.open, (path:gsub("\\", "/")), "rb")
  if not (opened and file) then
    return nil
  end
  local text = file:read("*a")
  file:close()
  return text
end

---@param text string
---@param last integer
---@return string above the lines just before line `last`, without comments
---@return string? line
local function lines_up_to(text, last)
  local above, number = {}, 0
  for line in (text:gsub("\r\n?", "\n") .. "\n"):gmatch("([^\n]*)\n") do
    number = number + 1
    if number >= last - LOOK_BACK then
      local code = line:gsub("%-%-%[%[.-%]%]", ""):gsub("%-%-.*", ""):gsub("<%s*const%s*>", "")
      if number == last then
        return table.concat(above, " ") .. " ", code
      end
      above[#above + 1] = code
    end
  end
  return "", nil
end

---@param place fastclass.Place
---@return string?
function names.variable_at(place)
  local text = place.chunk and text_of(place.chunk)
  local above, line = lines_up_to(text or "", place.line or 0)
  if not (text and line) or line:find("^%s*local%s+[%w_]+%s*,") then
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
  return fallback
end

return names
