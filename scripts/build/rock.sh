#!/usr/bin/env bash
# Packs the last commit as a source rock, and leaves the rockspec that points at this clone beside it.
source scripts/common.sh
scripts/setup.sh rock

rockspec=fastclass-$VERSION-1.rockspec
mkdir -p build
sed "s|git+https://example.invalid/fastclass.git|git+file://$PWD|" "rockspec/$rockspec" >"build/$rockspec"
cd build
luarocks pack "$rockspec"
