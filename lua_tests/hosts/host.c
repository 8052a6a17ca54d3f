/* A small Lua interpreter, for the VMs that the tests build from source.
 *
 *   host [-e CODE]... [SCRIPT [ARGUMENT]...]
 *
 * Scripts can `require "host"`: host.fail_after(n) refuses every allocation after the next n,
 * until host.fail_after() ends that and returns whether any was refused. The headers beside it add more. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lauxlib.h"
#include "lua.h"
#include "lualib.h"

#ifndef _WIN32
#include "allocators.h"
#include "own_allocator.h"
#include "states.h"
#endif

static long allocations_left = -1;
static int refused;
static lua_Alloc unfailing;

static void *allocate(void *data, void *block, size_t old_size, size_t size) {
  /* Lua before 5.4 assumes that shrinking cannot fail. */
  if (allocations_left >= 0 && size > 0 && (block == NULL || size > old_size)) {
    if (allocations_left == 0) {
      refused = 1;
      return NULL;
    }
    allocations_left--;
  }
  return unfailing(data, block, old_size, size);
}

static int fail_after(lua_State *L) {
  void *data;
  if (lua_getallocf(L, &data) != allocate) {
    unfailing = lua_getallocf(L, &data);
    lua_setallocf(L, allocate, data);
  }
  lua_pushboolean(L, refused);
  refused = 0;
  allocations_left = lua_isnumber(L, 1) ? (long)lua_tointeger(L, 1) : -1;
  return 1;
}

/* Counts calls of the API, in builds that have lua_lock do so. */
long api_calls;

static int count_api_calls(lua_State *L) {
  lua_pushinteger(L, api_calls);
  return 1;
}

/* Copies a C function as the threading library effil does. It keeps only so many upvalues, and effil keeps none. */
static int copy_function(lua_State *L) {
  int count = 0;
  while (count < lua_tointeger(L, 2) && lua_getupvalue(L, 1, count + 1)) count++;
  lua_pushcclosure(L, lua_tocfunction(L, 1), count);
  return 1;
}

#if LUA_VERSION_NUM >= 505
static int external_string(lua_State *L) {
  lua_pushexternalstring(L, "Actor", 5, NULL, NULL);
  return 1;
}
#endif

static int open_host(lua_State *L) {
  lua_newtable(L);
  lua_pushcfunction(L, fail_after);
  lua_setfield(L, -2, "fail_after");
  lua_pushcfunction(L, count_api_calls);
  lua_setfield(L, -2, "api_calls");
  lua_pushcfunction(L, copy_function);
  lua_setfield(L, -2, "copy_function");
#if LUA_VERSION_NUM >= 505
  lua_pushcfunction(L, external_string);
  lua_setfield(L, -2, "external_string");
#endif
#ifndef _WIN32
  add_functions(L, allocator_functions);
  add_functions(L, state_functions);
  lua_pushcfunction(L, run_over_own_allocator);
  lua_setfield(L, -2, "run_over_own_allocator");
#endif
  return 1;
}

static int run(lua_State *L, int load_status) {
  if (load_status == 0 && lua_pcall(L, 0, LUA_MULTRET, 0) == 0) return 1;
  fprintf(stderr, "%s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "(error is not a string)");
  return 0;
}

int main(int argc, char **argv) {
  int script = 1, succeeded = 1, i;
  lua_State *L = luaL_newstate();
  luaL_openlibs(L);
  lua_getglobal(L, "package");
  lua_getfield(L, -1, "preload");
  lua_pushcfunction(L, open_host);
  lua_setfield(L, -2, "host");
  lua_pop(L, 2);

  while (script + 1 < argc && strcmp(argv[script], "-e") == 0) script += 2;
  lua_newtable(L);
  for (i = 0; i < argc; i++) {
    lua_pushstring(L, argv[i]);
    lua_rawseti(L, -2, i - script);
  }
  lua_setglobal(L, "arg");

  for (i = 2; succeeded && i < script; i += 2) succeeded = run(L, luaL_loadstring(L, argv[i]));
  if (succeeded && script < argc) succeeded = run(L, luaL_loadfile(L, argv[script]));
  lua_close(L);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
