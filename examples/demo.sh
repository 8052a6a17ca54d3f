#!/usr/bin/env bash
# Builds the library for one Lua, and runs demo.lua there: demo.sh LUA CLASS_LUA
source scripts/common.sh

lua=$(LUAS=$(name_of "$1") prepare_luas)
[ -n "$lua" ]
LUA_CPATH="build/$(feature_of "$lua")/?.so" "$(interpreter_of "$lua")" examples/demo.lua "$2"
