-- Runs busted specs where busted cannot: on Lua 5.5, on sanitized hosts and on other platforms.
-- It has the part of busted's interface that the specs use, and no dependency.
--
--   lua runner.lua [--tags=TAG] [--exclude-tags=TAG] [--filter=PATTERN] SPEC...
package.path = "./?.lua;" .. package.path
local originals = require("lua_tests.support.originals")

local function same(expected, actual)
  if rawequal(expected, actual) or type(expected) ~= "table" or type(actual) ~= "table" then
    return expected == actual
  end
  for key, value in next, expected do
    if not same(value, rawget(actual, key)) then
      return false
    end
  end
  for key in next, actual do
    if rawget(expected, key) == nil then
      return false
    end
  end
  return true
end

local function show(value, depth)
  if type(value) ~= "table" or depth == 0 then
    return tostring(value)
  end
  local parts = {}
  for key, item in next, value do
    parts[#parts + 1] = tostring(key) .. " = " .. show(item, depth - 1)
  end
  return "{ " .. table.concat(parts, ", ") .. " }"
end

local function expect(holds, expected, actual)
  if not holds then
    error(("expected %s, got %s"):format(show(expected, 2), show(actual, 2)), 3)
  end
end

local assertions = setmetatable({}, {
  __call = function(_, ...)
    return assert(...)
  end,
})

function assertions.equal(expected, actual)
  expect(expected == actual, expected, actual)
end

function assertions.same(expected, actual)
  expect(same(expected, actual), expected, actual)
end

function assertions.matches(pattern, text)
  expect(type(text) == "string" and text:find(pattern), pattern, text)
end

function assertions.is_true(actual)
  expect(actual == true, true, actual)
end

function assertions.is_false(actual)
  expect(actual == false, false, actual)
end

function assertions.is_nil(actual)
  expect(actual == nil, nil, actual)
end

local passed, failed, skipped = 0, 0, 0
local options = {}
local scopes = {}
local busted = { assert = assertions }

function busted.describe(name, body)
  scopes[#scopes + 1] = { name = name }
  body()
  scopes[#scopes] = nil
end

for _, hook in ipairs({ "before_each", "after_each" }) do
  busted[hook] = function(action)
    scopes[#scopes][hook] = action
  end
end

local function run_hooks(hook)
  for _, scope in ipairs(scopes) do
    if scope[hook] then
      scope[hook]()
    end
  end
end

local function is_wanted(name)
  for depth = #scopes, 1, -1 do
    name = scopes[depth].name .. " " .. name
  end
  local function has_tag(tag)
    return name:find("#" .. tag, 1, true)
  end
  return not (options["exclude-tags"] and has_tag(options["exclude-tags"]))
    and (not options.tags or has_tag(options.tags))
    and name:find(options.filter or "")
end

function busted.it(name, body)
  if not is_wanted(name) then
    return
  end
  run_hooks("before_each")
  local succeeded, problem = xpcall(body, debug.traceback)
  run_hooks("after_each")
  if succeeded then
    passed = passed + 1
  else
    failed = failed + 1
    print(("FAILED: %s %s\n%s"):format(scopes[1].name, name, tostring(problem)))
  end
end

function busted.pending(name)
  skipped = skipped + (is_wanted(name) and 1 or 0)
  if os.getenv("VERBOSE") and is_wanted(name) then
    print(name)
  end
end

local IS_KNOWN, files = { tags = true, ["exclude-tags"] = true, filter = true }, {}
for _, argument in ipairs(arg) do
  local name, value = argument:match("^%-%-([^=]*)=(.+)")
  -- busted also takes several tags, or an option twice.
  if IS_KNOWN[name] and not options[name] and (name == "filter" or not value:find(",")) then
    options[name] = value
  elseif argument:find("^%-") then
    io.stderr:write(
      argument,
      ": without busted, the options are one --tags=TAG, --exclude-tags=TAG and --filter=PATTERN\n"
    )
    os.exit(2)
  else
    files[#files + 1] = argument
  end
end
for _, file in ipairs(files) do
  originals.run(originals.read(file), "@" .. file, busted)
end
print(("%d passed, %d failed, %d skipped"):format(passed, failed, skipped))
os.exit(failed == 0 and passed > 0 and 0 or 1)
