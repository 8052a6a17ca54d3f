-- An entity's books: the one table, beside the entity itself, that says what it has.
--
-- The first item is the entity's place in the order of creation, and the others are its attachments, in
-- the order added. Under each type is its first component and under each roster its row, or false.
local host = require("support.host")
local wipe = require("engine").wipe

local next, setmetatable, table = host.next, host.setmetatable, host.table

---A kind stands for the first component of its type. A later one has an attachment of its own.
---@class fastclass.Attachment
---@field type table
---@field kind fastclass.Kind
---@field component table|false
---@field is_plain boolean whether detaching it runs no code, apart from hooks

local SERIAL, MAX_BLOCK = 1, 1024

local books_of = { SERIAL = SERIAL }

---Those of every removed entity.
books_of.CLOSED = {}

---@param spare table[] books to reuse
---@return table books with room for three components, and for a row
function books_of.new(spare)
  local last, k = #spare, SERIAL
  if last == 0 then
    -- The entries under `k` only size the hash part.
    return { 0, nil, nil, nil, [k] = 0, [k] = 0, [k] = 0 }
  end
  local books = spare[last]
  spare[last] = nil
  return books
end

---@param spare table[]
---@param books table
function books_of.recycle(spare, books)
  local last = #spare
  if last < MAX_BLOCK and wipe(books, nil) then
    spare[last + 1] = books
  end
end

---Made one by one, the tables of entities would lie between those of the components, and a system would wait
---for memory about twice as long. So they are made a block at a time.
---@param blanks table[] gets the block
---@param spare table[]
---@param count integer of the entities that the world has made, which bounds the block
---@param metatable table
function books_of.make_blank_entities(blanks, spare, count, metatable)
  for position = 1, count < MAX_BLOCK * 4 and count / 4 + 1 or MAX_BLOCK do
    blanks[position] =
      setmetatable({ id = 0, world = 0, _kinds = 0, _books = books_of.new(spare) }, metatable)
  end
end

---@param entities table<any, fastclass.Entity>
---@return fastclass.Entity[]
function books_of.by_age(entities)
  local list = {}
  for _, entity in next, entities do
    list[#list + 1] = entity
  end
  table.sort(list, function(a, b)
    return a._books[SERIAL] < b._books[SERIAL]
  end)
  return list
end

---@param books table
---@param wanted? table a class, of which they must be instances
---@return table[] components in the order added
function books_of.components(books, wanted)
  local found = {}
  for position = SERIAL + 1, #books do
    local attachment = books[position]
    if wanted == nil or attachment.kind.ancestors[wanted] then
      found[#found + 1] = attachment.component or books[attachment.type]
    end
  end
  return found
end

return books_of
