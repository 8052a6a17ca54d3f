-- A shape is what an engine knows about the instances of one class. It is an array, which takes half the
-- memory of a record and is quicker to read. These are its items, for Lua and, through build.rs, for Rust.

---@alias fastclass.Shape any[]

---@class fastclass.Record
---@field [1] table<table, string> the live instances, as weak keys
---@field [2] string the value that each is given

return {
  CLASS = 1,
  -- Constructions left until the next sample.
  REMAINING = 2,
  -- Constructions between samples, or 0 before the first.
  GAP = 3,
  -- The nodes that an instance is made with, and those of its `_`: 0 or a power of two.
  ROOM = 4,
  SLOT_ROOM = 5,
  -- Whatever else the engine took from the samples, or false.
  HINT = 6,
  -- Where instances are recorded, once tracking has met the class.
  RECORD = 7,
}
