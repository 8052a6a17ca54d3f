-- The module that `require "fastclass.tracking"` returns.
local records = require("tracking.records")
local rows = require("tracking.rows")
local scans = require("tracking.scans")
local searches = require("tracking.holders")

return {
  start = records.start,
  stop = records.stop,
  count = records.count,
  instances = records.instances,
  census = records.census,
  scan = scans.scan,
  grown = scans.grown,
  leaks = searches.leaks,
  why = searches.why,
  diff = rows.diff,
  report = rows.report,
}
