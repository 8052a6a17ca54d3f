/* fastclass, for a program that links libfastclass.a and Lua into itself. */
#ifndef FASTCLASS_H
#define FASTCLASS_H

#ifdef __cplusplus
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>

extern const luaL_Reg fastclass_modules[];

/* Lets `require` find fastclass and every submodule, and loads none of them. Call it after luaL_openlibs.
 * Stack: unchanged */
static inline void fastclass_preload(lua_State *L) {
  const luaL_Reg *module;
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "preload");
  for (module = fastclass_modules; module->name; module++) {
    lua_pushcfunction(L, module->func);
    lua_setfield(L, -2, module->name);
  }
  lua_pop(L, 2);
}

#ifdef __cplusplus
}
#endif

#endif
