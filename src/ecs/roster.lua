-- The entities that match one filter: a row for each, and a column for each type that is passed on.
--
-- Rows keep the order in which entities came to match. One that leaves makes a hole, and holes are
-- closed when they are many or have stopped coming, never under a system's loop. Vacant places hold
-- false, not nil, so that no table is ever rehashed. Each roster is compiled for its number of types,
-- and has traces of its own.
local compile = require("support.compile")
local host = require("support.host")

local assert, error, next, setmetatable = host.assert, host.error, host.next, host.setmetatable
local table, unpack = host.table, host.unpack

---@class fastclass.NativeRoster
---@field visit? fun(action: function, argument: any, count: integer, ...: table): integer does as many rows as it can
---@field iterator? fun(fallback: function, cursor: table): function
local native = ...

---An entity's books hold its row, under the roster.
---@class fastclass.Roster
---@field admits (fun(books: table): boolean)|false the rest of the filter
---@field on_added (fun(entity: table))|false
---@field on_removed (fun(entity: table))|false
---@field put fastclass.Tell after a type's first component came or changed
---@field drop fastclass.Tell after a type's last component went
---@field clear fun()
---@field run fun(argument: any) calls the roster's own action for each row
---@field size fun(): integer
---@field rows fun(): integer, (table|false)[] the last row, and the entity in each
---@field row fun(row: integer): table?, ... the entity and its components
---@field each fun(): function an iterator of the same
---@field call_each fun(system: fastclass.System, argument: any, iterator?: function)
---@field cursors table<any, fun(moved: integer[], loop: any)> each open loop, and what tells it how many rows are left up to each

---In this source <<...>> is repeated for each type, with @ as its number.
local SOURCE = [[
local next, error, native, action, roster<<, Type@>> = ...
local visit, cursors, owners<<, column@>> = native.visit, roster.cursors, {}<<, {}>>
local count, holes, runs, is_running = 0, 0, 0, false
local holes_seen, quiet_since, was_interrupted = 0, 0, false

-- A run that starts without holes tests no row. It uses `call`, which a drop turns into this.
local call
local function call_unless_gone(argument<<, component@>>)
  if component1 then return action(argument<<, component@>>) end
end

local function close_holes()
  local kept, moved = 0, next(cursors) and { [0] = 0 }
  for row = 1, (moved or holes < count) and count or 0 do
    local owner = owners[row]
    if owner then
      kept = kept + 1
      if kept ~= row then
        owners[kept], owners[row], owner._books[roster] = owner, false, kept
        <<column@[kept], column@[row] = column@[row], false >>
      end
    end
    if moved then moved[row] = kept end
  end
  count, holes = kept, 0
  if moved then
    for loop, follow in next, cursors do follow(moved, loop) end
  end
end

function roster.put(books, entity)
  <<local component@ = books[Type@] if not component@ then return end >>
  local row = books[roster]
  if not row then
    if roster.admits and not roster.admits(books) or not entity._kinds then return end
    if count < holes * 2 and not is_running then close_holes() end
    row = count + 1
    owners[row], books[roster] = entity, row
    count = row
    ON_ADDED
  end
  <<column@[row] = component@ >>
end

function roster.drop(books, entity)
  local row = books[roster]
  if row then
    books[roster] = false
    owners[row] = false
    <<column@[row] = false >>
    holes, call = holes + 1, call_unless_gone
    ON_REMOVED
  end
end

function roster.clear()
  for row = 1, count do
    if owners[row] then roster.drop(owners[row]._books, owners[row]) end
  end
end
]]

local SYSTEM = [[
function roster.run(argument)
  if holes ~= holes_seen then holes_seen, quiet_since = holes, runs end
  if count < holes * 4 or holes > 0 and runs > quiet_since + 16 then close_holes() end
  -- An unfinished run may yet go on, and must not find `call` turned back.
  was_interrupted = was_interrupted or is_running
  local this_run, last, action, owners<<, column@>> = runs + 1, count, action, owners<<, column@>>
  runs, is_running = this_run, true
  local visited = visit and visit(action, argument, last<<, column@>>) or 0
  if holes == 0 and not was_interrupted and column1 then
    call = action
    for row = visited + 1, last do call(argument<<, column@[row]>>) end
  else
    for row = visited + 1, last do
      if owners[row] then action(argument<<, column@[row]>>) end
    end
  end
  is_running = false
  if runs ~= this_run then
    error("a system ran again before it had finished: give the inner work a phase of its own", 0)
  end
end]]

---Nothing tells a query that a loop over it was left, so its loops follow their rows when holes are closed.
local QUERY = [[
function roster.size() return count - holes end
function roster.rows() return count, owners end
function roster.row(row) return owners[row]<<, column@[row]>> end

local function follow_cursor(moved, cursor) cursor[1], cursor[2] = moved[cursor[1] ], moved[cursor[2] ] end

function roster.each()
  if count < holes * 4 then close_holes() end
  -- The rows that are done, the last, and the columns.
  local cursor = { 0, count, owners<<, column@>> }
  local function pass_holes(row)
    while row <= cursor[2] and not owners[row] do row = row + 1 end
    if row > cursor[2] then
      cursor[1], cursor[2], cursors[cursor] = 0, 0, nil
      return nil
    end
    cursor[1] = row
    return owners[row]<<, column@[row]>>
  end
  local function iterator()
    local row = cursor[1] + 1
    local owner = row <= cursor[2] and owners[row]
    if not owner then return pass_holes(row) end
    cursor[1] = row
    return owner<<, column@[row]>>
  end
  cursors[cursor] = follow_cursor
  return native.iterator and native.iterator(iterator, cursor) or iterator
end

-- Until a function has had three closures, LuaJIT compiles a loop for the one that it calls.
for _ = 1, 3 do roster.each() end

function roster.call_each(system, argument, iterator)
  if iterator then
    for _<<, component@>> in iterator do
      if system.action then system.action(argument<<, component@>>) end
    end
    return
  end
  if count < holes * 4 then close_holes() end
  local row, last, owners<<, column@>> = 0, count, owners<<, column@>>
  local function key() return row end
  cursors[key] = function(moved) row, last = moved[row], moved[last] end
  while row < last do
    row = row + 1
    local action = owners[row] and system.action
    if action then action(argument<<, column@[row]>>) end
  end
  cursors[key] = nil
end]]

---@param types table[]
---@param admits (fun(books: table): boolean)|false
---@param action? function that of a system; without one it is a query's
---@return fastclass.Roster
return function(types, admits, action)
  local source = SOURCE:gsub("ON_(%u+)", function(event)
    return action and "" or ("if roster.on_@ then roster.on_@(entity) end"):gsub("@", event:lower())
  end)
  source = (source .. (action and SYSTEM or QUERY)):gsub("<<(.-)>>", function(pattern)
    local copies = {}
    for position = 1, #types do
      copies[position] = pattern:gsub("@", position)
    end
    return table.concat(copies)
  end)
  local cursors = setmetatable({}, { __mode = "k" })
  local roster = { admits = admits, on_added = false, on_removed = false, cursors = cursors }
  -- With no types, the first column and component are these, and not globals.
  local chunk = assert(compile("local column1, component1 " .. source, "=fastclass.ecs.roster"))
  chunk(next, error, native, action, roster, unpack(types))
  return roster
end
