/* An engine that has Lua and fastclass linked into it, and exports nothing. It runs the script that it is given. */
#include <fastclass.h>
#include <lualib.h>
#include <stdio.h>

int main(int argc, char **argv) {
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  fastclass_preload(L);
  int failed = luaL_dofile(L, argc > 1 ? argv[1] : NULL);
  if (failed) fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  return failed;
}
