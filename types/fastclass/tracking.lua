---@meta fastclass.tracking

---@class fastclass.tracking.Row
---@field class table for userdata and FFI data, a table that stands for the type
---@field name string the class's own name, or the variable that holds it, or else `source`
---@field source string file and line
---@field count integer
---@field bytes? integer in the rows of `scan`

---One object on a chain. It refers to objects weakly.
---@class fastclass.tracking.Step
---@field text string as in the chain, such as ".name" or " -> upvalue self"
---@field relation string "root", "field", "key", "upvalue", "local", "metatable" and so on
---@field key? any the key of a field, or the name of a variable
---@field is_data boolean whether the key is one of many like it, as an index is
---@field object? any
---@field class? table if the object is an instance
---@field source? string where it was defined, if it is a function, a class or an instance
---@field frame_source? string for a local, that of its function

---@class fastclass.tracking.Holder
---@field count integer of dead objects, or of what was gained
---@field bytes integer
---@field name? string the dead objects' label
---@field kind? "entries"|"text"|"data"|"links" in the rows of `grown`
---@field samples? { key: any, value: any }[] some of the entries that were gained, held weakly
---@field chain string
---@field steps fastclass.tracking.Step[]
---@field source string file and line of the nearest function or class on the chain

---@class fastclass.tracking.Options
---@field ignore? any[] holders to leave out: objects, and names of globals
---@field prefer? fun(source: string): any true for a source that a row should name even if another is nearer
---@field plain? boolean for `leaks`: also ask about tables without a metatable
---@field size_of? fun(object: any): number? the bytes that a userdata or FFI data has outside Lua's memory
---@field pause? fun() called often; it may yield
---@field since? fastclass.tracking.Row[]|fastclass.tracking.Row[][] for `scan`, earlier ones to compare with
---@field past? table[] for `chain_to`, tables known to hold the object; the search looks for another holder
---@field members? { of: table, group: (fun(member: table): any), on_walked?: fun(member: table, bytes: integer) }
---@field last? table[] objects to walk after everything else
---@field back_references? table<table, string> for each class, a field that is not followed
---@field distinguish? fun(holder: any): any two chains become one row only if this gives the same value for both
---@field review? fun(rows: fastclass.tracking.Holder[], functions: function[]) called before chains are last checked

---@class fastclass.tracking
local tracking = {}

---Counts the instances, userdata and FFI data that the program can reach.
---@param options? fastclass.tracking.Options
---@return fastclass.tracking.Row[] rows largest first
function tracking.scan(options) end

---@param is_dead fun(instance: any): string|boolean|nil a label, or true for the class's name
---@param options? fastclass.tracking.Options
---@return fastclass.tracking.Holder[] rows largest first
function tracking.leaks(is_dead, options) end

---@param before fastclass.tracking.Row[] from `scan`
---@param after fastclass.tracking.Row[] from a later one
---@param options? fastclass.tracking.Options
---@return fastclass.tracking.Holder[] rows what grew, largest first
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

---@param rows fastclass.tracking.Row[]|fastclass.tracking.Holder[]|fastclass.tracking.Holder
---@param limit? integer the most rows to show
---@return string
function tracking.report(rows, limit) end

---The shortest chain of strong references to the object, if there is one.
---@param object table|function|userdata|thread
---@param ignore? any[] holders to leave out: objects, and names of globals
---@return string?
function tracking.why(object, ignore) end

---The same as a row.
---@param object table|function|userdata|thread
---@param options? fastclass.tracking.Options
---@return fastclass.tracking.Holder?
function tracking.chain_to(object, options) end

---@param code table|function a class or a function
---@return string source its file and line, or "unknown"
function tracking.source_of(code) end

return tracking
