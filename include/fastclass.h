/* fastclass, for a program that links it in. fastclass_preload needs libfastclass.a; the shared library has the rest. */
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

/* Gives the state a heap, also over an allocator of your own, which a script may not do. Returns NULL, or a constant
 * string that says why not, and has then changed nothing. Call it early, with the state's main thread. Like the rest
 * of Lua's API it raises an error if memory runs out. Pass 0 as `huge_pages` to keep to ordinary pages.
 *
 * Blocks of over 1,280 bytes, and those from before the call, keep going to your allocator, with its `ud` and their
 * true sizes, up to and including lua_close. After that it is never called, so you may free the `ud`.
 *
 * - Do not take your `ud` from lua_getallocf afterwards: that gives the heap's.
 * - Your allocator's counts and limits miss the small blocks. lua_gc(L, LUA_GCCOUNT, 0) still counts everything.
 *
 * Stack: unchanged */
const char *fastclass_enable_heap(lua_State *L, int huge_pages);

#ifdef __cplusplus
}
#endif

#endif
