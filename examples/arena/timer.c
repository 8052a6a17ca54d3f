/* A native twin: the half of a component that an engine would write in C or C++.
 *
 * The world calls Attach, Update and Detach. The twin does its own work, and then calls back into
 * the Lua half. */
#include <lauxlib.h>
#include <lua.h>

typedef struct {
  double seconds;
  int component; /* a reference in the registry, from Attach to Detach */
} Timer;

static Timer *check_timer(lua_State *L) { return luaL_checkudata(L, 1, "Timer"); }

/* Calls the component's hook, if it has one. Stack: timer arguments... -> anything */
static int call_back(lua_State *L, const char *hook) {
  lua_rawgeti(L, LUA_REGISTRYINDEX, check_timer(L)->component);
  lua_replace(L, 1);
  lua_getfield(L, 1, hook);
  if (!lua_isnil(L, -1)) {
    lua_insert(L, 1);
    lua_call(L, lua_gettop(L) - 1, 0);
  }
  return 0;
}

static int attach(lua_State *L) {
  Timer *timer = check_timer(L);
  lua_settop(L, 2);
  timer->component = luaL_ref(L, LUA_REGISTRYINDEX);
  return call_back(L, "Awake");
}

static int update(lua_State *L) {
  check_timer(L)->seconds -= luaL_checknumber(L, 2);
  return call_back(L, "Update");
}

static int detach(lua_State *L) {
  Timer *timer = check_timer(L);
  luaL_unref(L, LUA_REGISTRYINDEX, timer->component);
  timer->component = LUA_NOREF;
  return 0;
}

static int seconds_left(lua_State *L) {
  lua_pushnumber(L, check_timer(L)->seconds);
  return 1;
}

static int new_timer(lua_State *L) {
  Timer initial = {luaL_checknumber(L, 1), LUA_NOREF};
  *(Timer *)lua_newuserdata(L, sizeof initial) = initial;
  luaL_getmetatable(L, "Timer");
  lua_setmetatable(L, -2);
  return 1;
}

int luaopen_timer(lua_State *L) {
  const luaL_Reg methods[] = {
      {"Attach", attach}, {"Update", update}, {"Detach", detach}, {"SecondsLeft", seconds_left}, {NULL, NULL}};
  luaL_newmetatable(L, "Timer");
  lua_newtable(L);
  for (const luaL_Reg *method = methods; method->name; method++) {
    lua_pushcfunction(L, method->func);
    lua_setfield(L, -2, method->name);
  }
  lua_setfield(L, -2, "__index");
  lua_pushcfunction(L, new_timer);
  return 1;
}
