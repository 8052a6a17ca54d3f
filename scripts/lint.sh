#!/usr/bin/env bash
# Formatting, lints and types.
source scripts/common.sh

cargo fmt --check
for feature in lua51 lua52 lua53 lua54 lua55 luajit; do
  cargo clippy --quiet --locked --all-targets --no-default-features --features "$feature" -- --deny warnings
done
stylua --check .
# luacheck walks even excluded folders, and the Wine prefix in .tools has a link to the root.
luacheck --quiet --no-color benches examples lua_tests rockspec scripts src types
lua-language-server --check=src --configpath="$PWD/.luarc.json" --checklevel=Warning --logpath=build/luals
scripts/check_types.sh
