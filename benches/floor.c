/* The least that a native __index can do. No look-up on PUC Lua can be faster than these. */
#include <stddef.h>

typedef struct lua_State lua_State;
extern void lua_pushnumber(lua_State *L, double number);

int absent_read(lua_State *L) {
  (void)L;
  return 0;
}

/* Returns the key, which is on top of the stack. */
int method_lookup(lua_State *L) {
  (void)L;
  return 1;
}

/* The workload adds up what it reads, so this one has to make a number. */
int prop_read(lua_State *L) {
  lua_pushnumber(L, 1.5);
  return 1;
}
