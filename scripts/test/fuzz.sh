#!/usr/bin/env bash
# Random programs on each of LUAS and its engines, and on the heap: fuzz.sh OPERATIONS [FIRST_SEED]
source scripts/common.sh
arguments=("$@")

fuzz() {
  local engine
  for engine in ${ENGINES:-$(engines_of "$1")}; do
    LUA_PATH='./?.lua' LUA_CPATH="build/$(feature_of "$1")/?.so" FASTCLASS_ENGINE=$engine \
      "$(interpreter_of "$1")" lua_tests/fuzz/run.lua "${arguments[@]}"
  done
  HEAP=1 LUA_PATH='./?.lua' LUA_CPATH="build/$(feature_of "$1")/?.so" \
    "$(interpreter_of "$1")" lua_tests/fuzz/run.lua "${arguments[@]}"
}

luas=$(prepare_luas)
in_parallel fuzz $luas
