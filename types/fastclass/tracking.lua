---@meta fastclass.tracking

---@class fastclass.tracking.Row
---@field class table
---@field name string the variable that the class was assigned to, or else `source`
---@field source string file and line
---@field count integer
---@field bytes? integer in the rows of `scan`

---@class fastclass.tracking.Holder
---@field count integer of dead objects, or of entries gained
---@field name? string the dead objects' label
---@field chain string
---@field source string file and line of the nearest function or class on the chain

---@class fastclass.tracking.Options
---@field ignore? any[] holders to leave out: objects, and names of globals
---@field prefer? fun(source: string): any picks the sources that come before nearer ones

---@class fastclass.tracking
local tracking = {}

---Counts the instances that are alive, by walking the heap.
---@return fastclass.tracking.Row[] rows largest first
function tracking.scan() end

---@param is_dead fun(instance: any): string|boolean|nil a label, or true for the class's name
---@param options? fastclass.tracking.Options
---@return fastclass.tracking.Holder[] rows largest first
function tracking.leaks(is_dead, options) end

---@param before fastclass.tracking.Row[] from `scan`
---@param after fastclass.tracking.Row[] from a later one
---@param options? fastclass.tracking.Options
---@return fastclass.tracking.Holder[] rows the tables that gained the most entries
function tracking.grown(before, after, options) end

---Records each instance made from now on.
---@param options? { report?: boolean }
function tracking.start(options) end

---Stops recording. What was recorded can still be counted.
function tracking.stop() end

---@param class table|string
---@return integer count of the recorded instances of exactly this class
function tracking.count(class) end

---@generic T: table
---@param class T
---@return T[]
---@overload fun(name: string): any[]
function tracking.instances(class) end

---Collects garbage, then counts.
---@return fastclass.tracking.Row[] rows largest first
function tracking.census() end

---@param before fastclass.tracking.Row[]
---@param after fastclass.tracking.Row[]
---@return fastclass.tracking.Row[] rows the classes that grew, with the growth as `count`
function tracking.diff(before, after) end

---@param rows fastclass.tracking.Row[]|fastclass.tracking.Holder[]
---@param limit? integer the most rows to show
---@return string
function tracking.report(rows, limit) end

---The shortest chain of strong references from the globals or the registry, if there is one.
---@param object table|function|userdata|thread
---@param ignore? any[] holders to leave out: objects, and names of globals
---@return string?
function tracking.why(object, ignore) end

return tracking
