-- Counts what is alive by walking the heap, and finds the tables that grew between two such scans.
local chains = require("tracking.chains")
local dialects = require("support.dialects")
local host = require("support.host")
local names = require("tracking.names")
local rows = require("tracking.rows")
local runtime = require("support.runtime")
local search = require("tracking.search")
local walk = require("tracking.walk")

runtime.jit_off(true, true)

local error, ipairs, next, rawget = host.error, host.ipairs, host.next, host.rawget
local setmetatable, type = host.setmetatable, host.type

-- On a 64-bit host.
local TABLE_BYTES, ITEM_BYTES = 64, runtime.is_luajit and 8 or 16
local NODE_BYTES = (
  runtime.is_luajit
  or rawget(host.globals, "_VERSION") == "Lua 5.4"
  or rawget(host.globals, "_VERSION") == "Lua 5.5"
)
    and 24
  or 40

local scans = {}

---The large tables that each scan saw, as weak keys, with their counts of entries.
---@type table<fastclass.Row[], table<table, integer>>
local sizes_of = walk.overlook(setmetatable({}, { __mode = "k" }))

---@param count number
---@return integer
local function rounded_up(count)
  local room = count > 0 and 1 or 0
  while room < count do
    room = room * 2
  end
  return room
end

---@type fun(source: table): integer
local bytes_of = search.bytes_of
  or function(source)
    local last_item, fields = 0, 0
    for key in next, source do
      if key == last_item + 1 or key == last_item + 2 then
        last_item = key
      else
        fields = fields + 1
      end
    end
    return TABLE_BYTES + rounded_up(last_item) * ITEM_BYTES + rounded_up(fields) * NODE_BYTES
  end

---@return fastclass.Row[]
function scans.scan()
  local callers = walk.callers()
  return (
    walk.whole(function()
      local state, class_of, by_class = walk.new({}), dialects.recogniser(), {}
      state.sizes = setmetatable({}, { __mode = "k" })
      function state.meet(object, metatable)
        local class, dialect = class_of(object, metatable)
        if not (class and dialect) then
          return
        end
        local row, bytes = by_class[class] or { class = class, count = 0, bytes = 0 }, bytes_of(object)
        local slots = dialect.slots_of and dialect.slots_of(object, class)
        if slots then
          bytes = bytes + bytes_of(slots)
          for _, slot in next, slots do
            bytes = bytes + (type(slot) == "table" and bytes_of(slot) or 0)
          end
        end
        by_class[class], row.count, row.bytes = row, row.count + 1, row.bytes + bytes
      end
      walk.from_roots(state)
      walk.from(state, callers)

      local list, describe = {}, names.describer()
      for class, row in next, by_class do
        list[#list + 1], row.name, row.source = row, describe(class)
      end
      sizes_of[list] = state.sizes
      return rows.finished(list)
    end)
  )
end

---@param before fastclass.Row[]
---@param after fastclass.Row[]
---@param options? { ignore?: any[], prefer?: fun(source: string): any }
---@return fastclass.Row[]
function scans.grown(before, after, options)
  local old_sizes, new_sizes = sizes_of[before], sizes_of[after]
  if not (old_sizes and new_sizes) then
    error("expected the results of two calls of scan(), the earlier first", 2)
  end
  options = options or {}
  rows.expect_table(options, "a table of options")
  local callers = walk.callers()
  return (
    walk.whole(function()
      local state, tables, list = walk.new(options), {}, {}
      walk.from_roots(state)
      walk.from(state, callers)
      for grown, size in next, new_sizes do
        local holder = state.holders[grown]
        tables[#tables + 1] = holder and holder ~= true and size > (old_sizes[grown] or 0) and grown or nil
      end
      for position, link in ipairs(chains.to(state, tables, options.prefer)) do
        local count = new_sizes[link.object] - (old_sizes[link.object] or 0)
        list[position] =
          { count = count, chain = chains.text(chains.steps_to(link)), source = chains.source_of(link) }
      end
      return rows.finished(list)
    end)
  )
end

return scans
