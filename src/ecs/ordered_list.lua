-- A set of keys that keeps the order in which they arrived, and may change while loops walk it.
--
-- A key that is removed leaves a hole in its row. When holes are many, `compact` closes them, and later keys move to
-- other rows. An open loop then finds its place again by arrival numbers, which count up and never change. The list
-- knows nothing else of its loops, so one that is left by `break` or by an error costs nothing.
local floor = math.floor

---@class fastclass.OrderedList
---@field keys any[] by row. A hole is false, not nil, so that the table is never resized
---@field row_of table<any, integer|false>
---@field rows integer the last row in use
---@field holes integer
---@field closed integer how many holes have ever been closed
---@field arrivals (integer|false)[] by row, for the rows that were compacted. A later row's is `row + closed`
---@field version integer changes whenever open loops must call `relocate`
---@field open_loops integer how many loops may still read `arrivals`. One that was left by `break` is counted too
---@field skips table<integer, integer>|false from the first row of a long run of holes to the row after it

---The place of one loop. loops.rs uses `row`.
---@class fastclass.Cursor
---@field row integer the last row that is done
---@field last integer the last row to do. Keys that arrive later wait for the next loop
---@field version integer this and the next two are the list's, from when the rows were valid
---@field arrivals (integer|false)[]
---@field closed integer

local ordered_list = {}

local LONG_RUN, BEYOND_ALL_ROWS = 16, 0x40000000

---@return fastclass.OrderedList
function ordered_list.new()
  return {
    keys = {},
    row_of = {},
    rows = 0,
    holes = 0,
    closed = 0,
    arrivals = {},
    version = 0,
    open_loops = 0,
    skips = false,
  }
end

---@param numbering fastclass.OrderedList|fastclass.Cursor
---@param row integer
---@return integer arrival 0 for row 0
local function arrival_at(numbering, row)
  return numbering.arrivals[row] or row > 0 and row + numbering.closed or 0
end
ordered_list.arrival_at = arrival_at

---@param list fastclass.OrderedList
local function compact(list)
  -- Making a table may run a finalizer that changes the list. So we make it before we read the list's rows.
  local arrivals = list.open_loops > 0 and {} or list.arrivals
  local keys, row_of, closed, old_arrivals, kept = list.keys, list.row_of, list.closed, list.arrivals, 0
  for row = 1, list.rows do
    local key = keys[row]
    if key then
      kept = kept + 1
      keys[kept], row_of[key], arrivals[kept] = key, kept, old_arrivals[row] or row + closed
    end
  end
  for row = kept + 1, list.rows do
    keys[row], arrivals[row] = false, false
  end
  list.rows, list.holes, list.closed, list.arrivals = kept, 0, closed + list.holes, arrivals
  list.version, list.open_loops, list.skips = list.version + 1, 0, false
end

---Adds a key to some lists.
---@param change { enters: fastclass.OrderedList[] }|table
---@param key any one that is in none of them
function ordered_list.enter(change, key)
  local lists = change.enters
  for position = 1, #lists do
    local list = lists[position]
    local row = list.rows + 1
    if row < list.holes * 2 - LONG_RUN then
      compact(list)
      row = list.rows + 1
    end
    list.rows, list.keys[row], list.row_of[key] = row, key, row
  end
end

---Removes a key from those of some lists that have it.
---@param change { leaves: fastclass.OrderedList[] }|table
---@param key any
function ordered_list.leave(change, key)
  local lists = change.leaves
  for position = 1, #lists do
    local list = lists[position]
    local row_of = list.row_of
    local row = row_of[key]
    if row then
      list.keys[row], row_of[key], list.holes = false, nil, list.holes + 1
    end
  end
end

---@param list fastclass.OrderedList
---@param cursor fastclass.Cursor
---@param row integer
---@param last integer
local function place(list, cursor, row, last)
  cursor.row, cursor.last = row, last
  cursor.version, cursor.arrivals, cursor.closed = list.version, list.arrivals, list.closed
  list.open_loops = list.open_loops + 1
end

---Begins a loop over the keys that the list has now.
---@param list fastclass.OrderedList
---@param cursor fastclass.Cursor is overwritten
function ordered_list.open(list, cursor)
  if list.rows < list.holes * 4 then
    compact(list)
  end
  place(list, cursor, 0, list.rows)
end

---Ends a loop. It is optional, and lets the next compaction reuse `arrivals`.
---@param list fastclass.OrderedList
---@param cursor fastclass.Cursor
function ordered_list.close(list, cursor)
  if cursor.version == list.version then
    list.open_loops = list.open_loops - 1
  end
  cursor.row, cursor.last, cursor.version = BEYOND_ALL_ROWS, 0, -1
end

---Makes every open loop stop at its next row and call `relocate`, so that it can see if it should go on.
---@param list fastclass.OrderedList
function ordered_list.interrupt(list)
  list.version = list.version + 1
end

---@param list fastclass.OrderedList
---@param arrival integer
---@return integer row the last whose key arrived no later
local function row_up_to(list, arrival)
  local low, high = 0, list.rows
  while low < high do
    local middle = floor((low + high + 1) / 2)
    if arrival_at(list, middle) <= arrival then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

---Finds a loop's place again after the list's version has changed.
---@param list fastclass.OrderedList
---@param cursor fastclass.Cursor
function ordered_list.relocate(list, cursor)
  local row = row_up_to(list, arrival_at(cursor, cursor.row))
  place(list, cursor, row, row_up_to(list, arrival_at(cursor, cursor.last)))
end

---Long runs are remembered, or else taking a query's first entity again and again would be quadratic.
---@param list fastclass.OrderedList
---@param first integer
---@param last integer
---@return integer row the first from `first` on that is not a hole, or one beyond `last`
function ordered_list.skip_holes(list, first, last)
  local keys, skips, row = list.keys, list.skips, first
  while row <= last and not keys[row] do
    row = skips and skips[row] or row + 1
  end
  if row - first > LONG_RUN then
    list.skips = skips or {}
    list.skips[first] = row
  end
  return row
end

return ordered_list
