#!/usr/bin/env bash
# Runs the specs against the model and every engine, on each of LUAS.
source scripts/common.sh
export LUA_PATH='./?.lua;;'

# run_specs TITLE FOLDER...
run_specs() {
  echo "== $LUA: $1"
  shift
  # Debian's busted does not run on 5.5, and other builds cannot find its modules.
  case $LUA in
    lua5.5 | lua5.4.* | luajit-openresty) "$LUA" lua_tests/support/runner.lua $(find "$@" -name '*_spec.lua' | sort) ;;
    *) "$LUA" "$(command -v busted)" --output=plainTerminal "$@" ;;
  esac
}

make --silent mod
for lua in $LUAS; do
  export LUA=$(interpreter_of "$lua")
  if [ "$lua" = openresty ] && ! command -v "$LUA" >/dev/null; then
    echo "skipped: $LUA is not installed"
    continue
  fi
  feature=$(feature_of "$lua")
  build_library "$feature"
  export LUA_CPATH="./build/$feature/?.so;;"

  SUBJECT=model run_specs model lua_tests/contract
  for engine in $(engines_of "$lua"); do
    FASTCLASS_ENGINE=$engine run_specs "$engine engine" lua_tests/{contract,library,process}
  done
  SUBJECT=file EXPECTED_ENGINE=lua LUA_PATH="./build/?.lua;$LUA_PATH" LUA_CPATH=';;' \
    run_specs "single file" lua_tests/{contract,library,process}
done
