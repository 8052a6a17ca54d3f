-- Finds the variable that a class was assigned to, by reading the source where it was defined.
local read_file = require("support.read_file")
local runtime = require("support.runtime")

runtime.jit_off(true, true)

local variables = {}

---How many lines above a constructor the `Class(` that takes it may be.
local LOOK_BACK = 3

---@param place fastclass.Place
---@return string?
local function text_of(place)
  if not place.file then
    return not place.chunk:find("^=") and place.chunk or nil
  end
  return (read_file(place.file))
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
  local code, found, fallback = above .. line, nil, nil
  -- The loop needs to know whether a ")" or a "function" lies between a call and the class's line, and whether a
  -- "function" comes before the call on that line. We find those positions once, here: a minified line can have
  -- thousands of calls, and a search for each call would take quadratic time.
  local last_closing, last_function = above:match("^.*()%)") or 0, above:match("^.*()function") or 0
  local first_function = code:find("function", #above + 1, true) or #code
  for name, callee, opening in code:gmatch("%f[%w_]([%a_][%w_.]*)%s*=%s*([%a_][%w_.]*)%s*()%(") do
    -- A call that starts further up counts if its arguments have only just begun.
    if opening > last_closing and opening > last_function then
      if callee:lower():find("class") then
        if found and opening > #above then
          -- Lua gives no column, so with two classes on a line there is no telling which is meant.
          return nil
        end
        found = name
      elseif callee ~= "function" and opening <= first_function then
        fallback = fallback or name
      end
    end
  end
  -- A class that its file returns is named after that.
  local is_returned = code:find("%f[%w_]return[%s(]+[%w_.]*[Cc]lass%s*%(")
  return found
    or fallback
    or is_returned and ("/" .. (place.file or "")):match("[/\\]([%a_][%w_]*)%.lua$")
    or nil
end

---For a class that is known only by one of its methods, such as a template.
---@param lines string[]
---@param place fastclass.Place
---@return string?
local function owner_of_method(lines, place)
  local owner, rest = code_of(lines[place.line]):match("^%s*function%s+([%w_.]+)[:.][%w_]+%s*%((.*)")
  return owner and not rest:find("%f[%w_]function%s+[%a_]") and owner or nil
end

---@return fun(place: fastclass.Place, is_method: boolean): string? variable_at which reads each file and line once
function variables.reader()
  local files = {}
  return function(place, is_method)
    local file = files[place.chunk]
    if not file then
      file = { lines = {}, answers = {} }
      for line in ((text_of(place) or ""):gsub("\r\n?", "\n") .. "\n"):gmatch("([^\n]*)\n") do
        file.lines[#file.lines + 1] = line
      end
      files[place.chunk] = file
    end
    local question = is_method and -place.line or place.line
    if file.answers[question] == nil then
      file.answers[question] = (is_method and owner_of_method or variable_in)(file.lines, place) or false
    end
    return file.answers[question] or nil
  end
end

return variables
