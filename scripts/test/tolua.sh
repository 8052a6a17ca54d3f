#!/usr/bin/env bash
# Binds a small C++ class with tolua++, and runs the specs of cocos2d-x's classes on its userdata.
source scripts/common.sh

luas=$(chosen_among 5.1 luajit)
[ -n "$luas" ] || exit 0
if ! command -v tolua++5.1 >/dev/null || [ ! -e /usr/include/lua5.1/lua.h ]; then
  skip "the specs of userdata" "tolua++5.1 or the headers of Lua 5.1 are not installed"
  exit
fi
mkdir -p build/tolua
tolua++5.1 -n scene -o build/tolua/scene.cpp lua_tests/tolua/scene.pkg
c++ -shared -fPIC -DTOLUA_API='extern "C"' -I/usr/include/lua5.1 -Ilua_tests/tolua build/tolua/scene.cpp \
  -ltolua++5.1 -o build/tolua/scene.so

luas=$(LUAS=$luas prepare_luas)
for lua in $luas; do
  for engine in $(engines_of "$lua"); do
    LUA=$(interpreter_of "$lua") LUA_PATH='./?.lua;;' FASTCLASS_ENGINE=$engine \
      LUA_CPATH="build/$(feature_of "$lua")/?.so;build/tolua/?.so;;" run_specs "$lua, $engine engine, tolua++" lua_tests/tolua
  done
done
