-- What one system is called with: a row for each matching entity, and a column for each type.
--
-- Rows keep the order in which entities came to match. One that leaves makes a hole, and holes are
-- closed when they are many or have stopped coming, never under a running loop. Vacant places hold
-- false, not nil, so that no table is ever rehashed. Each roster is compiled for its number of types,
-- and has traces of its own.
local host = require("support.host")

local assert, rawget, table, unpack = host.assert, host.rawget, host.table, host.unpack

local native = ...

---Does as many rows as it can natively, and returns their number.
---@type (fun(action: function, argument: any, count: integer, ...: table): integer)|false
local visit = native.visit

local compile = rawget(host.globals, "loadstring") or rawget(host.globals, "load")

---`first` is an entity's `_first`, which also holds its row under the roster.
---@class fastclass.Roster
---@field put fun(first: table) after a type's first component came or changed
---@field drop fun(first: table) after a type's last component went
---@field clear fun()
---@field run fun(argument: any)

---In this source <<...>> is repeated for each type, with @ as its number, and <<+...>> skips the first.
local SOURCE = [[
local visit, action, roster<<, Type@>> = ...
local owners<<, column@>> = {}<<, {}>>
local count, holes, runs, is_running = 0, 0, 0, false
local holes_seen, quiet_since, was_interrupted = 0, 0, false

-- A run that starts without holes tests no row. It uses `call`, which a drop turns into this.
local call
local function call_unless_gone(argument<<, component@>>)
  if component1 then return action(argument<<, component@>>) end
end

local function close_holes()
  local kept = 0
  for row = 1, holes < count and count or 0 do
    local owner = owners[row]
    if owner then
      kept = kept + 1
      if kept ~= row then
        owners[kept], owners[row], owner[roster] = owner, false, kept
        <<column@[kept], column@[row] = column@[row], false >>
      end
    end
  end
  count, holes = kept, 0
end

function roster.put(first)
  <<local component@ = first[Type@] if not component@ then return end >>
  local row = first[roster]
  if not row then
    if count < holes * 2 and not is_running then close_holes() end
    row = count + 1
    owners[row], first[roster] = first, row
    count = row
  end
  <<column@[row] = component@ >>
end

function roster.drop(first)
  local row = first[roster]
  if row then
    first[roster] = false
    owners[row] = false
    <<column@[row] = false >>
    holes, call = holes + 1, call_unless_gone
  end
end

function roster.clear()
  for row = 1, count do
    if owners[row] then roster.drop(owners[row]) end
  end
end

function roster.run(argument)
  if holes ~= holes_seen then holes_seen, quiet_since = holes, runs end
  if count < holes * 4 or holes > 0 and runs > quiet_since + 16 then close_holes() end
  -- An unfinished run may yet go on, and must not find `call` turned back.
  was_interrupted = was_interrupted or is_running
  local this_run, last, action<<, column@>> = runs + 1, count, action<<, column@>>
  runs, is_running = this_run, true
  local visited = visit and visit(action, argument, last<<, column@>>) or 0
  if holes == 0 and not was_interrupted then
    call = action
    for row = visited + 1, last do call(argument<<, column@[row]>>) end
  else
    for row = visited + 1, last do
      local component1 = column1[row]
      if component1 then action(argument, component1<<+, column@[row]>>) end
    end
  end
  is_running = false
  if runs ~= this_run then
    error("a system ran again before it had finished: give the inner work a phase of its own", 0)
  end
end]]

---@param types table[]
---@param action function
---@return fastclass.Roster
return function(types, action)
  local source = SOURCE:gsub("<<(%+?)(.-)>>", function(skip, pattern)
    local copies = {}
    for position = 1 + #skip, #types do
      copies[#copies + 1] = pattern:gsub("@", position)
    end
    return table.concat(copies)
  end)
  local roster = {}
  assert(compile(source, "=fastclass.ecs.roster"))(visit, action, roster, unpack(types))
  return roster
end
