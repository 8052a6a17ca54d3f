-- Names a table after the place that holds it, such as `App.nodes.Glue`, for a class that has no name of its own.
local dialects = require("support.dialects")
local host = require("support.host")
local runtime = require("support.runtime")
local upvalues = require("support.upvalues")

runtime.jit_off(true, true)

---The search goes this many fields deep from the globals and the modules, and reads at most so many entries.
local MAX_DEPTH, MAX_ENTRIES, MAX_ENTRIES_OF_TABLE = 4, 50000, 1000

---These fields lead to a class from its instances or its children, and are not its name.
local IS_LINK = { class = true, super = true, parent = true }

---@return table<any, string> name_of each table that was found, by its shortest path
return function()
  local name_of, level, entries_left = { [host.globals] = "_G" }, {}, MAX_ENTRIES
  local is_on_level = {}
  local function offer(value, name)
    if type(value) ~= "table" and type(value) ~= "function" then
      return
    elseif not name_of[value] then
      name_of[value], is_on_level[value], level[#level + 1] = name, true, value
    elseif is_on_level[value] and name < name_of[value] then
      name_of[value] = name
    end
  end

  local function read_fields(holder, prefix, most)
    for key, value in next, holder do
      entries_left, most = entries_left - 1, most - 1
      if most < 0 then
        return
      elseif type(key) == "string" and key:find("^%a[%w_./]*$") and not IS_LINK[key] then
        offer(value, prefix .. key)
      end
    end
  end

  read_fields(host.globals, "", MAX_ENTRIES)
  is_on_level = {}
  read_fields(host.package.loaded or {}, "", MAX_ENTRIES)
  for _ = 2, MAX_DEPTH do
    local holders = level
    level, is_on_level = {}, {}
    for _, holder in ipairs(holders) do
      if entries_left <= 0 then
        return name_of
      elseif type(holder) == "table" then
        read_fields(holder, name_of[holder] .. ".", MAX_ENTRIES_OF_TABLE)
      else
        for _, name, value in upvalues.each(holder) do
          offer(dialects.of(value) and name:find("^%u") and value, name)
        end
      end
    end
  end
  return name_of
end
