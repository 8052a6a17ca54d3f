#!/usr/bin/env bash
# `make test`, or with the argument "long" `make test-long`. It goes on after a failure, and ends with a total.
source scripts/common.sh
scripts/setup.sh test
versions=$(chosen_among $STOCK_LUAS)

# Prints a line in the form of run_specs for a command that passes or fails whole.
check() {
  local title=$1 log passed=1
  shift
  log=$("$@" 2>&1) || { passed=0 && echo "$log"; }
  printf '%-34s %d passed, %d failed, 0 skipped\n' "$title" $passed $((1 - passed))
  [ $passed = 1 ]
}

vm_tests() { cargo test --quiet --locked --package fastclass-vm-tests --no-default-features --features "$(feature_of "$1")"; }

arena() { examples/arena/run.sh | diff lua_tests/arena.txt -; }

other_vms() {
  local lua luas
  scripts/test/odd_hosts.sh && luas=$(LUAS=$(chosen_among $STOCK_LUAS luajit) && [ -z "$LUAS" ] || prepare_luas) || return
  [ -n "$luas" ] || return 0
  INTERPRETERS=$(for lua in $luas; do interpreter_of "$lua"; done) STOCK_LUAS=$versions LUA=$(any_lua) \
    LUA_PATH='./?.lua;;' run_specs "other VMs and hosts" lua_tests/vms
}

short() {
  local status=0
  check "cargo test" cargo test --quiet --locked --no-default-features --features "$(feature_of "${LUAS%% *}")" || status=1
  [ -z "$versions" ] || check "src/vm, on Lua ${versions%% *}" vm_tests "${versions%% *}" || status=1
  scripts/test/specs.sh --exclude-tags=slow || status=1
  other_vms || status=1
  LUA=$(any_lua) LUA_PATH='./?.lua;;' run_specs "building and releasing" lua_tests/project || status=1
  scripts/test/tolua.sh || status=1
  ! is_chosen 5.1 || check "examples/arena" arena || status=1
  check "random programs" scripts/test/fuzz.sh 8000 || status=1
  return $status
}

long() {
  local status=0
  check "src/vm, on Lua 5.4" vm_tests 5.4 || status=1
  scripts/test/specs.sh --tags=slow || status=1
  LUAS='5.4.0 5.4.9' scripts/test/specs.sh --exclude-tags=slow || status=1
  check "linked into an engine" scripts/test/static.sh || status=1
  check "random programs" scripts/test/fuzz.sh 60000 || status=1
  return $status
}

mkdir -p build
status=0
"${1:-short}" | tee build/test.log || status=1
awk '
  / [0-9]+ passed, [0-9]+ failed, [0-9]+ skipped$/ { passed += $(NF - 5); failed += $(NF - 3); skipped += $(NF - 1) }
  END { printf "total: %d passed, %d failed, %d skipped\n", passed, failed, skipped }' build/test.log
exit $status
