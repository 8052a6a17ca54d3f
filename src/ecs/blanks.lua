-- Blank entities, made a block at a time.
--
-- Made one by one, their tables would lie between those of the components, and a system would wait
-- for memory about twice as long.
local host = require("support.host")
local table_with_room = require("engine").table_with_room

local table = host.table

local MAX_BLOCK, ROOM = 1024, 8

local blanks = {}

---@return table first
---@return table attached
function blanks.new_books()
  return table_with_room(ROOM), { nil, nil, nil, nil, nil, nil, nil, nil }
end

---@param made table[]
---@param created integer how many entities the world has had, which bounds the block
---@return table
function blanks.take(made, created)
  if not made[1] then
    for position = created < MAX_BLOCK * 4 and (created - created % 4) / 4 + 1 or MAX_BLOCK, 1, -1 do
      local first, attached = blanks.new_books()
      made[position] =
        { id = 0, world = 0, _key = 0, _serial = 0, _kinds = 0, _first = first, _attached = attached }
    end
  end
  return table.remove(made)
end

return blanks
