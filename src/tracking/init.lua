-- The module that `require "fastclass.tracking"` returns.
--
-- `leaks.lua` and `scan.lua` walk all reachable objects, with the help of the folder `search`. `records.lua` needs no
-- walk, as it notes instances when they are made. The folder `names` says what a class is called.
local leaks = require("tracking.leaks")
local records = require("tracking.records")
local rows = require("tracking.rows")
local scan = require("tracking.scan")

return {
  start = records.start,
  stop = records.stop,
  count = records.count,
  instances = records.instances,
  census = records.census,
  scan = scan.scan,
  grown = scan.grown,
  leaks = leaks.leaks,
  why = leaks.why,
  chain_to = leaks.chain_to,
  source_of = require("tracking.names").source_of,
  diff = rows.diff,
  report = require("tracking.report"),
}
