#!/usr/bin/env bash
# Runs the specs against the model, every engine and the single file, on each of LUAS.
source scripts/common.sh
export LUA_PATH='./?.lua;;'

# run_specs TITLE FOLDER...
run_specs() {
  echo "== $LUA: $1"
  shift
  # Debian's busted does not run on 5.5, and other builds cannot find its modules.
  case $LUA in
    lua5.[1-4] | luajit) "$LUA" "$(command -v busted)" --output=plainTerminal "$@" ;;
    *) "$LUA" lua_tests/support/runner.lua $(find "$@" -name '*_spec.lua' | sort) ;;
  esac
}

specs() {
  local engine
  LUA=$(interpreter_of "$1")
  export LUA LUA_CPATH="./build/$(feature_of "$1")/?.so;;"
  SUBJECT=model run_specs model lua_tests/contract
  for engine in $(engines_of "$1"); do
    FASTCLASS_ENGINE=$engine run_specs "$engine engine" lua_tests/{contract,library,process}
  done
  SUBJECT=file EXPECTED_ENGINE=lua LUA_PATH="./build/?.lua;$LUA_PATH" LUA_CPATH=';;' \
    run_specs "single file" lua_tests/{contract,library,process}
}

make --silent mod
luas=$(prepare_luas)
in_parallel specs $luas
