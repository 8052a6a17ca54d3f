#!/usr/bin/env bash
# Runs each of examples/hosts in its real host.
source scripts/common.sh
scripts/setup.sh hosts
build_library luajit
build_library lua54

rm -rf build/love && mkdir build/love
zip -qj build/love/game.love examples/hosts/love/*.lua
cp build/luajit/fastclass.so build/love
env -u LUA_CPATH timeout 60 love build/love/game.love | grep 'has landed'

export LUA_CPATH='build/luajit/?.so'
timeout 60 nvim --headless --clean -c 'luafile examples/hosts/neovim.lua' -c 'qa!' | grep 'follows the prop'
cc examples/hosts/embed.c $(pkg-config --cflags --libs lua5.4) -o build/embed
LUA_CPATH='build/lua54/?.so' build/embed | grep 'volume is now 11'

export CARGO_TARGET_DIR=$PWD/build/rust-host
cd examples/hosts/rust
cargo run --quiet | grep -E '^[1-9][0-9]* bytes are in the heap'
for features in lua51,vendored lua54 lua55,vendored luajit,vendored; do
  cargo test --quiet --no-default-features --features $features --test host
done
