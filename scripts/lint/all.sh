#!/usr/bin/env bash
# Formatting, lints and types.
source scripts/common.sh

# rustfmt does not follow the modules that a macro declares.
cargo fmt --all --check -- src/vm/layout/*.rs
for lua in $STOCK_LUAS luajit; do
  cargo clippy --quiet --locked --all-targets --no-default-features --features "$(feature_of "$lua")" -- --deny warnings
done
cargo clippy --quiet --locked --all-targets --package fastclass-vm-tests -- --deny warnings
(
  cd examples/hosts/rust
  cargo fmt --check
  cargo clippy --quiet --target-dir ../../../build/rust-host --all-targets -p fastclass-rust-host -p fastclass-mlua -- --deny warnings
)
stylua --check .
# luacheck walks even excluded folders, and the Wine prefix in .tools has a link to the root.
luacheck --quiet --no-color benches examples lua_tests mod rockspec scripts src types
lua-language-server --check=src --configpath="$PWD/.luarc.json" --checklevel=Warning --logpath=build/luals
scripts/lint/types.sh
