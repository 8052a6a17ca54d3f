#!/usr/bin/env bash
# Binds a small C++ class with tolua++, and runs the specs of cocos2d-x's classes on its userdata.
source scripts/common.sh

mkdir -p build/tolua
tolua++5.1 -n scene -o build/tolua/scene.cpp lua_tests/tolua/scene.pkg
c++ -shared -fPIC -DTOLUA_API='extern "C"' -I/usr/include/lua5.1 -Ilua_tests/tolua build/tolua/scene.cpp \
  -ltolua++5.1 -o build/tolua/scene.so

for lua in 5.1 luajit; do
  build_library "$(feature_of $lua)"
  for engine in $(engines_of $lua); do
    echo "== tolua++ on $lua, $engine engine"
    LUA_PATH='./?.lua;;' LUA_CPATH="build/$(feature_of $lua)/?.so;build/tolua/?.so;;" FASTCLASS_ENGINE=$engine \
      "$(interpreter_of $lua)" "$(command -v busted)" --output=plainTerminal lua_tests/tolua
  done
done
