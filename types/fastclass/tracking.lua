---@meta fastclass.tracking

---@class fastclass.tracking.Row
---@field class table
---@field name string the variable that the class was assigned to, or else `source`
---@field source string file and line
---@field count integer

local tracking = {}

---Records each instance made from now on.
function tracking.start() end

---Stops recording. What was recorded can still be counted.
function tracking.stop() end

---@param class table
---@return integer count of the recorded instances of exactly this class
function tracking.count(class) end

---@generic T: table
---@param class T
---@return T[]
function tracking.instances(class) end

---Collects garbage, then counts.
---@return fastclass.tracking.Row[] rows largest first
function tracking.census() end

---@param before fastclass.tracking.Row[]
---@param after fastclass.tracking.Row[]
---@return fastclass.tracking.Row[] rows the classes that grew, with the growth as `count`
function tracking.diff(before, after) end

---@param rows fastclass.tracking.Row[]
---@return string
function tracking.report(rows) end

---The shortest chain of strong references from the globals or the registry, if there is one.
---@param object table|function|userdata|thread
---@return string?
function tracking.why(object) end

return tracking
