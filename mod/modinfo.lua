---@diagnostic disable: lowercase-global
name = "fastclass"
description = "Finds the mod that lags or leaks: c_profile(), c_watch(), c_leaks(), c_census() and c_why() in the console. "
  .. "It changes no behaviour. c_profile() cannot see through tail calls or into long native calls. "
  .. "So far this has run only on the game's scripts over a stub engine."
author = "The fastclass authors"
version = "dev" -- `make mod` puts the version from Cargo.toml here.
forumthread = ""

api_version = 6
api_version_dst = 10
dont_starve_compatible = true
reign_of_giants_compatible = true
shipwrecked_compatible = true
hamlet_compatible = true
dst_compatible = true
all_clients_require_mod = false
client_only_mod = false

-- Load before all other mods, so that none has wrapped Class yet. The game writes this number to a file, so it cannot
-- be infinity.
priority = 1.79e308

configuration_options = {
  {
    name = "report_days",
    label = "Automatic report",
    hover = "Prints c_leaks() and c_census() to the log every so many game days.",
    options = {
      { description = "Off", data = 0 },
      { description = "Every day", data = 1 },
      { description = "Every 5 days", data = 5 },
      { description = "Every 20 days", data = 20 },
    },
    default = 0,
  },
  {
    name = "watch_ms",
    label = "Log slow ticks",
    hover = "Logs each tick that takes longer than this, and which mod was at work.",
    options = {
      { description = "Off", data = 0 },
      { description = "50 ms", data = 50 },
      { description = "100 ms", data = 100 },
      { description = "250 ms", data = 250 },
      { description = "1 s", data = 1000 },
    },
    default = 0,
  },
  {
    name = "rows",
    label = "Rows",
    hover = "The most rows in each list.",
    options = {
      { description = "10", data = 10 },
      { description = "20", data = 20 },
      { description = "50", data = 50 },
      { description = "200", data = 200 },
    },
    default = 20,
  },
}
