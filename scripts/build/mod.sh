#!/usr/bin/env bash
# Makes build/fastclass.lua, and around it the mod's two folders: for servers and single players, and for clients.
source scripts/common.sh

rm -rf build/mods
mkdir -p build/mods/fastclass{,-client}
"$(any_lua)" scripts/bundle.lua build/fastclass.lua
for folder in build/mods/fastclass{,-client}; do
  cp -r build/fastclass.lua mod/* LICENSE "$folder"
done
sed "s/^version = .*/version = \"$VERSION\"/" mod/modinfo.lua >build/mods/fastclass/modinfo.lua
sed -e 's/^client_only_mod = false/client_only_mod = true/' -e 's/^name = "fastclass"/name = "fastclass (client)"/' \
  build/mods/fastclass/modinfo.lua >build/mods/fastclass-client/modinfo.lua
