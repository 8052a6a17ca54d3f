#!/usr/bin/env bash
# Runs the specs against the model, every engine and the single file, on each of LUAS: specs.sh [OPTION]...
source scripts/common.sh
export LUA_PATH='./?.lua;;'
filters=("$@")

specs() {
  local engine status=0 all=("${filters[@]}" lua_tests/{contract,library,process})
  LUA=$(interpreter_of "$1")
  export LUA LUA_CPATH="./build/$(feature_of "$1")/?.so;;"
  # The contract has no slow spec.
  [ "${filters[*]}" = --tags=slow ] || SUBJECT=model run_specs "$1, model" lua_tests/contract || status=1
  for engine in $(engines_of "$1"); do
    FASTCLASS_ENGINE=$engine run_specs "$1, $engine engine" "${all[@]}" || status=1
  done
  HEAP=1 run_specs "$1, heap" "${filters[@]}" lua_tests/{contract,library} || status=1
  SUBJECT=file LUA_PATH="./build/?.lua;$LUA_PATH" LUA_CPATH=';;' \
    run_specs "$1, single file" "${all[@]}" || status=1
  return $status
}

scripts/build/mod.sh
luas=$(prepare_luas)
in_parallel specs $luas
