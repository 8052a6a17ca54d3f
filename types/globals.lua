---@meta _
-- The globals that the `install` functions set.
---@diagnostic disable: lowercase-global

local fastclass, cocos = require("fastclass"), require("fastclass.cocos")

Class, ClassRegistry, ReloadedClass = fastclass.Class, fastclass.ClassRegistry, fastclass.ReloadedClass
HandleClassInstanceTracking = fastclass.HandleClassInstanceTracking
addsetter, makereadonly, removesetter = fastclass.addsetter, fastclass.makereadonly, fastclass.removesetter

class, clone, iskindof, setmetatableindex = cocos.class, cocos.clone, cocos.iskindof, cocos.setmetatableindex

---Set by `tracking.start`: the instances of each class, as weak keys, under the class's metatable.
---@type table<table, table<table, string>>
ClassTrackingTable = {}

---How many frames pass between two reports.
---@type integer
ClassTrackingInterval = 100
