-- Makes the single-file fastclass.lua. Any Lua will do, on any system.
--
--   lua scripts/bundle.lua [OUTPUT]      prints it if there is no OUTPUT
--
-- build.rs makes the same text for the native library, and a spec compares the two.
local root = arg[0]:match("^(.-)scripts[/\\]bundle%.lua$") or "../"

---@param path string
---@return string
local function read(path)
  local file = assert(io.open(root .. path, "rb"))
  local text = file:read("*a"):gsub("\r\n", "\n")
  file:close()
  return text
end

local version = read("Cargo.toml"):match('\nversion = "(.-)"')
local prelude = read("src/prelude.lua"):gsub("%-%-[^\n]*\n", ""):gsub("%s+", " ")
local pieces = {
  "-- fastclass in one file, made by scripts/bundle.lua. Edit the sources, not this.\n",
  ('--[[\n%s]]\nlocal VERSION, sources = "%s", {}\n'):format(read("LICENSE"), version),
}
for path, name in read("src/modules.txt"):gmatch("\n(([%w_/]+)%.lua)") do
  pieces[#pieces + 1] = ('sources["%s"] = function(require, ...)\n'):format((name:gsub("/", ".")))
  pieces[#pieces + 1] = name == "support/host" and "" or prelude
  pieces[#pieces + 1] = read("src/" .. path) .. "end\n"
end
pieces[#pieces + 1] = read("src/loader.lua")

local output, problem = io.stdout, nil
if arg[1] then
  output, problem = io.open(arg[1], "wb")
end
if not output then
  io.stderr:write(
    "cannot write ",
    problem,
    "\nName a file in a folder that exists, such as lib/fastclass.lua.\n"
  )
  os.exit(1)
end
assert(output:write(table.concat(pieces)))
assert(output:flush())
