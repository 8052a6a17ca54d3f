---@diagnostic disable: lowercase-global
name = "fastclass"
description = "A faster Class, and tools that find leaked instances. It changes no behaviour."
author = "The fastclass authors"
version = "0.1.0"

api_version = 10
dst_compatible = true
all_clients_require_mod = false
client_only_mod = false

-- First of all mods, so that none has wrapped Class yet.
priority = 1e9
