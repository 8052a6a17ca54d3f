#!/usr/bin/env bash
# Leaves libfastclass.a and fastclass.h in build/static/FEATURE: static.sh LUA [TARGET]
source scripts/common.sh

feature=lua$(tr -d . <<<"${1#lua}")
if ! grep -q "^$feature = " Cargo.toml; then
  echo "LUA must be one of: $STOCK_LUAS luajit" >&2
  exit 1
fi
folder=build/static/${2:+$2/}$feature
library=$(CARGO_PROFILE_RELEASE_PANIC=unwind built_by staticlib '\.(a|lib)' rustc --lib --crate-type staticlib \
  --target-dir target/static ${2:+--target "$2"} --features "$feature" -- --cfg linked_statically)
mkdir -p "$folder"
cp "$library" include/fastclass.h "$folder"
echo "$folder has $(basename "$library") and fastclass.h"
