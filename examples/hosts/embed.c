/* cc embed.c $(pkg-config --cflags --libs lua5.4) && LUA_CPATH='build/lua54/?.so' ./a.out
 *
 * A program that links Lua statically also needs -Wl,-E, so that the module finds Lua's API. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

/* A setter written in C: it gets the object, the new value and the old one. */
static int on_volume(lua_State *L) {
  printf("C: the volume is now %d\n", (int)luaL_checkinteger(L, 2));
  return 0;
}

static const char *SCRIPT =
    "local Speaker = require 'fastclass' (nil, nil, { volume = on_volume })\n"
    "Speaker().volume = 11";

int main(void) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  lua_register(L, "on_volume", on_volume);
  int failed = luaL_dostring(L, SCRIPT);
  if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed;
}
