#!/usr/bin/env bash
# Checks types/ as a user's editor would see it: the examples, also those of the docs, are clean, and each line of
# lua_tests/types/mistakes.lua that says "wrong" gets a warning.
source scripts/common.sh

project=$PWD/build/types
rm -rf "$project"
mkdir -p "$project"
cp examples/*.lua examples/arena/*.lua lua_tests/types/*.lua "$project"
awk -v folder="$project" '
  /^```/ && file { close(file); file = ""; next }
  file && /^local Wrong / { print "---@diagnostic disable-next-line: param-type-mismatch" >file }
  file { print >file }
  /^```lua/ { name = FILENAME; gsub(/[^a-zA-Z]/, "_", name); file = folder "/" tolower(name) "_" FNR ".lua" }' README.md docs/*.md
printf '{ "workspace.library": ["%s"] }\n' "$PWD/types" >"$project/.luarc.json"
lua-language-server --check="$project" --checklevel=Warning --logpath=build/luals >"$project/log" || true

diff <(grep -n -- '-- wrong$' lua_tests/types/mistakes.lua | sed 's/:.*//; s/^/mistakes.lua:/') \
  <(grep -aoE '[a-z0-9_]+\.lua:[0-9]+' "$project/log" | sort -uV) || { cat "$project/log" && exit 1; }
