-- LuaJIT's own `table.new` and `table.clear`. Elsewhere, or without `package`, this is empty.
local package = rawget(_G, "jit") and rawget(_G, "package")

---@type { new?: (fun(items: integer, fields: integer): table), clear?: fun(full: table) }
local extensions = {}
for _, name in ipairs({ "new", "clear" }) do
  local open = package and package.preload["table." .. name]
  -- Opening one also puts it in `table`, where the program may have a function of its own.
  local own = rawget(table, name)
  extensions[name] = open and open()
  rawset(table, name, own)
end
return extensions
