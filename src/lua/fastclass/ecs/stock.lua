-- Blank entities, made a block at a time.
--
-- Made one by one, their tables would lie between those of the components, and a system would wait
-- for memory about twice as long.
local table_with_room = require("fastclass.engine").table_with_room

local MAX_BLOCK, ROOM = 1024, 8

local stock = {}

---@return table first
---@return table attached
function stock.new_books()
  return table_with_room(ROOM), { nil, nil, nil, nil, nil, nil, nil, nil }
end

---@param blanks table[]
---@param created integer how many entities the world has had, which bounds the block
---@return table
function stock.take(blanks, created)
  if not blanks[1] then
    for position = math.min(math.floor(created / 4) + 1, MAX_BLOCK), 1, -1 do
      local first, attached = stock.new_books()
      blanks[position] =
        { id = 0, world = 0, _key = 0, _serial = 0, _kinds = 0, _first = first, _attached = attached }
    end
  end
  return table.remove(blanks)
end

return stock
