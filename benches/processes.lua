-- Races two sides of a workload, each in a process of its own, as LuaJIT's traces and the allocator are per process.
--
-- The two start together on one core, so that they meet the same noise, and their CPU times are compared. A figure is
-- the median of several such pairs, and of more if it looks like a loss. The calling script is run again for each
-- side, as `SCRIPT --side SIDE WORKLOAD`, and must then print its seconds and a checksum.
local processes = {}

local PAIRS, PAIRS_IF_LOSING = 3, 11

local function output_of(child)
  local output = child:read("*a")
  child:close()
  return output
end

local function ratio_of_pair(core, baseline, name)
  local children, seconds, checksums = {}, {}, {}
  for position, side in ipairs({ baseline, "fastclass" }) do
    children[position] =
      io.popen(("taskset -c %s '%s' '%s' --side %s %s"):format(core, arg[-1], arg[0], side, name))
  end
  for position, child in ipairs(children) do
    seconds[position], checksums[position] = output_of(child):match("^(%S+)\t(%S+)")
  end
  assert(checksums[1] and checksums[1] == checksums[2], name .. ": the checksums differ")
  return seconds[1] / seconds[2]
end

-- Prints a line "WORKLOAD fastclass RATIO" for each name, the worst last.
function processes.race(baseline, names)
  local core, rows = output_of(assert(io.popen("taskset -cp $$"))):match("(%d+)%s*$"), {}
  for position, name in ipairs(names) do
    local ratios = {}
    local median
    repeat
      ratios[#ratios + 1] = ratio_of_pair(core, baseline, name)
      table.sort(ratios)
      median = ratios[math.ceil(#ratios / 2)]
    until #ratios == PAIRS and median >= 0.95 or #ratios == PAIRS_IF_LOSING
    rows[position] = { name = name, ratio = median }
  end
  table.sort(rows, function(first, second)
    return first.ratio > second.ratio
  end)
  for _, row in ipairs(rows) do
    print(("%s fastclass %.4f"):format(row.name, row.ratio))
  end
end

return processes
