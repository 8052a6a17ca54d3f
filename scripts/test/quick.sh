#!/usr/bin/env bash
# The quick specs on the single file, with the interpreter LUA and no Rust: quick.sh [SPEC]
# SPEC is a file or a folder, a part of some files' names, or else a Lua pattern for the names of specs.
source scripts/common.sh

wanted=${1:-} folders=(lua_tests/{contract,library,process})
LUA=$(interpreter_of "${LUA:-$(any_lua)}")
export LUA SUBJECT=file LUA_PATH='./build/?.lua;./?.lua;;' LUA_CPATH=';;'
scripts/build/mod.sh

named=$(find "${folders[@]}" -name "*$wanted*" -name '*_spec.lua' | sort)
if [ -f "$wanted" ]; then
  run_specs "$LUA, single file" "$wanted"
elif [ -d "$wanted" ]; then
  run_specs "$LUA, single file" --exclude-tags=slow "$wanted"
elif [ -n "$named" ]; then
  run_specs "$LUA, single file" --exclude-tags=slow $named
else
  run_specs "$LUA, single file" --filter="$wanted" "${folders[@]}" | tee build/quick.log
  ! grep -q ' 0 passed, 0 failed, 0 skipped' build/quick.log || { echo "No spec's name matches $wanted" >&2 && exit 1; }
fi
