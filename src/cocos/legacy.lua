-- The module that `require "fastclass.cocos.legacy"` returns: class() of cocos2d-x 3.3's extern.lua.
local host = require("support.host")
local install = require("cocos.install")
local origin = require("class.origin")
local single_parent = require("cocos.single_parent")

local legacy = { clone = require("support.deep_copy").any }

---The table in which `class` looks up `clone`. Once installed that is `_G`, where a game may replace it.
---@type table
local home = legacy

---@param name string
---@param parent any a class, a plain table or a creating function; anything else is ignored
---@return table
function legacy.class(name, parent)
  local class
  if single_parent.is_native(parent) then
    class = single_parent.native_class(name, parent)
    class.ctor = function() end
    return class
  elseif type(parent) == "table" then
    class = home.clone(parent)
    class.super = parent
  else
    class = { ctor = function() end }
  end
  single_parent.finish_lua_class(name, class)
  origin.of[class] = origin.caller()
  return class
end

function legacy.install()
  install("fastclass.cocos.legacy", legacy, { "class", "clone" })
  home = host.globals
end

return legacy
