-- What does a leak search cost on each shape of shapes.lua? Each has a process of its own, as the peak is per process.
--
--   lua benches/searches/run.lua [SIZE]
local function kilobytes(field)
  local file = assert(io.open("/proc/self/status"))
  local text = file:read("*a")
  file:close()
  return tonumber(text:match(field .. ":%s*(%d+)"))
end

-- Prints the extra memory as a multiple of Lua's, the seconds, and the longest step as a part of the search.
local function measure(name, size, has_pauses)
  local search, expected = require("benches.searches.shapes")[name](size)
  collectgarbage()
  collectgarbage()
  local before = collectgarbage("count")
  -- This resets the peak.
  local peak = assert(io.open("/proc/self/clear_refs", "w"))
  assert(peak:write("5"))
  peak:close()

  local resident, longest, last = kilobytes("VmRSS"), 0, os.clock()
  local function pause()
    longest, last = math.max(longest, os.clock() - last), os.clock()
  end
  local began = os.clock()
  local counted = search({ pause = has_pauses and pause or nil })
  pause()
  assert(counted == expected, ("%s: counted %d of %d"):format(name, counted, expected))
  print((kilobytes("VmHWM") - resident) / before, last - began, longest / (last - began))
end

if arg[1] == "--side" then
  return measure(arg[2], tonumber(arg[3]), arg[4] == "true")
end

local function figures_of(name, size, has_pauses)
  local child =
    assert(io.popen(("'%s' '%s' --side %s %d %s"):format(arg[-1], arg[0], name, size, tostring(has_pauses))))
  local memory, seconds, longest = child:read("*n", "*n", "*n")
  child:close()
  return assert(memory, name .. " failed"), seconds, longest
end

local size, names = tonumber(arg[1]) or 1000000, {}
for name in pairs(require("benches.searches.shapes")) do
  names[#names + 1] = name
end
table.sort(names)
for _, name in ipairs(names) do
  local memory, seconds, longest = figures_of(name, size, true)
  print(("%s memory %.4f"):format(name, math.max(memory, (figures_of(name, size, false)))))
  print(("%s seconds %.4f"):format(name, seconds))
  print(("%s scaling %.4f"):format(name, seconds / select(2, figures_of(name, size / 10, true))))
  print(("%s step %.4f"):format(name, longest))
end
