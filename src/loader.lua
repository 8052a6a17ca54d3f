-- The end of the bundle: the one Lua chunk that holds all of fastclass.
--
-- The single file is that bundle, and the native library embeds it. The text before this file defines
-- VERSION, and `sources`, which has a function for each Lua file of `src`. Those internal modules load each
-- other with a private `require`, so they stay out of `package.loaded`. The library leaves `sources` empty, and
-- compiles a module when it is first required: unused code in Lua's memory slows a small program's collector.
-- luacheck: read globals VERSION sources
---@diagnostic disable: undefined-global

-- `require` passes the module's name, and from Lua 5.2 on its path. The mod adds its `print`. The native
-- library passes only the last: its functions, in a table for each internal module that has any.
---@type any, any, any, table<string, table>?
local module_name, given_path, given_print, native = ...

---The submodules that programs may require. src/lib.rs has an entry point for each.
local SUBMODULES = { "cocos", "cocos.legacy", "cocos.quick", "ecs", "heap", "template", "tracking" }

local loaded = { version = VERSION }

---@param name string
---@return function?
local function find_source(name)
  return sources[name] or native and native.loader.compile_module(name)
end

---Runs an internal module once. It gets its native functions as `...`, which may be an empty table.
---@param name string such as "class.setters", or "class" for class/init.lua
---@return any
local function require_internal(name)
  if loaded[name] == nil then
    local source = find_source(name) or find_source(name .. ".init")
    if not source then
      return require_internal("support.host").error("fastclass has no internal module " .. name, 2)
    end
    loaded[name] = source(require_internal, native and native[name] or {})
  end
  return loaded[name]
end

local host = require_internal("support.host")
local preload = host.package.preload or {}

---A program may load several copies of one version, such as the library and a single file. They must share one
---`Class` and one registry, so the first copy leaves its `require` under this key, and the others use that.
local SHARED_KEY = "fastclass " .. VERSION

---@param name string "init" for fastclass itself, or one of SUBMODULES
---@return table
local function open_public(name)
  local shared_require = preload[SHARED_KEY] or require_internal
  local module = shared_require(name)
  preload[SHARED_KEY] = shared_require
  return module
end

---Lua's searchers cannot find a submodule inside the single file, and some hosts lack the searcher that finds one inside
---a library. So this offers each through `package.preload`, under every name that may be tried.
---@param prefix string the name under which fastclass was required
local function preload_submodules(prefix)
  for position = 1, #SUBMODULES do
    local name = SUBMODULES[position]
    local function open()
      return open_public(name)
    end
    preload["fastclass." .. name] = preload["fastclass." .. name] or open
    preload[prefix .. "." .. name] = preload[prefix .. "." .. name] or open
    if prefix ~= "fastclass" and prefix:find("/") then
      preload[prefix .. "/" .. name:gsub("%.", "/")] = open
    end
  end
end

if native then
  return function(name)
    local module = open_public(name)
    preload_submodules("fastclass")
    return module
  end
end

if not preload[SHARED_KEY] then
  require_internal("support.library_beside")(given_path, given_print)
end
preload_submodules(type(module_name) == "string" and module_name or "fastclass")
return open_public("init")
