#!/usr/bin/env bash
# Plants faults in a copy of the library, and checks that the random programs catch each.
source scripts/common.sh

# mutant NAME SED_SCRIPT
mutant() {
  local copy=build/mutant
  rm -rf $copy
  mkdir -p $copy
  cp -r Cargo.* LICENSE build.rs src benches lua_tests scripts $copy
  sed -E "$2" src/vm/view/table.rs >$copy/src/vm/view/table.rs
  if cmp -s src/vm/view/table.rs $copy/src/vm/view/table.rs; then
    echo "the fault no longer applies: $1" >&2
    exit 1
  fi
  CARGO_PROFILE_RELEASE_LTO=false cargo build --quiet --locked --release --manifest-path $copy/Cargo.toml --target-dir target/mutant \
    --config 'build.rustflags=["--allow=warnings"]' --no-default-features --features lua54
  cp target/mutant/release/libfastclass.so $copy/fastclass.so

  # The sanitized host sees a freed object at once, where another might only later.
  LUA_PATH='./?.lua' LUA_CPATH="$copy/?.so" FASTCLASS_ENGINE=direct \
    "$TOOLS/stress/checked-5.4" lua_tests/fuzz/run.lua 200000 >$copy/log 2>&1 || true
  if ! evidence=$(grep -m 1 -oE 'the traces differ at seed [0-9]+, operation [0-9]+|heap-use-after-free' $copy/log); then
    cat $copy/log
    echo "NOT caught: $1" >&2
    exit 1
  fi
  echo "caught $1: $evidence"
}

build_host "$TOOLS/stress/checked-5.4" "$(source_of 5.4)" "${SANITIZED[@]}"
mutant "a missing write barrier" 's/!value.is_white\(\) \|\| self.is_white\(\)/true/'
mutant "a stale cache of absent metamethods" '/^ +self.forget_absent_metamethods\(\);/d'
