-- Never run: see scripts/check_types.sh.
local fastclass = require("fastclass")
local tracking = require("fastclass.tracking")

local Health = fastclass.Class(function() end)
fastclass.Class("Health") -- wrong
fastclass.addsetter(Health(), "current", 5) -- wrong
print(fastclass.install() + 1)
print(tracking.census()[1].name:upper())
print(tracking.census()[1].size) -- wrong
tracking.count("Health") -- wrong
