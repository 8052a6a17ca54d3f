/* A host with an allocator of its own, over which it puts the heap.
 *
 * host.run_over_own_allocator(library, code): runs the code in such a state, and closes that. It then opens a second
 *   one, and meanwhile resizes and frees blocks that it took from the first. It aborts if the allocator gets a wrong
 *   size, or is called after its state was closed. Returns how many blocks that allocator made while the code ran,
 *   and how many bytes it had not got back after lua_close. */
#include <dlfcn.h>

struct accounts {
  long calls, bytes;
  int is_closed;
};

/* Each block has its size in front of it. */
static void *allocate_checking(void *data, void *block, size_t old_size, size_t size) {
  struct accounts *accounts = data;
  size_t *header = block ? (size_t *)((char *)block - 16) : NULL;
  if (accounts->is_closed || (header && *header != old_size)) abort();
  accounts->calls += size > 0;
  accounts->bytes += (long)size - (long)(block ? old_size : 0);
  if (size == 0) return free(header), NULL;
  header = realloc(header, size + 16);
  *header = size;
  return (char *)header + 16;
}

static lua_State *open_with_heap(const char *library, struct accounts *accounts) {
  const char *(*enable)(lua_State *, int);
  lua_State *state = new_state(allocate_checking, accounts);
  luaL_openlibs(state);
  if (luaL_dostring(state, "assert(not require('fastclass.heap').enable())")) abort();
  *(void **)&enable = dlsym(dlopen(library, RTLD_NOW), "fastclass_enable_heap");
  if (enable(state, 1) || enable(state, 1) || lua_gettop(state) != 0) abort();
  accounts->calls = 0;
  return state;
}

static int run_over_own_allocator(lua_State *L) {
  struct accounts first = {0, 0, 0}, second = {0, 0, 0};
  lua_State *state = open_with_heap(luaL_checkstring(L, 1), &first);
  void *data;
  lua_Alloc function = lua_getallocf(state, &data);
  char *small = strcpy(function(data, NULL, 0, 16), BLOCK_TEXT);
  if (luaL_dostring(state, luaL_checkstring(L, 2))) abort();
  lua_pushinteger(L, first.calls);
  lua_close(state);
  lua_pushinteger(L, first.bytes);
  first.is_closed = 1;

  /* This frees the first heap's last block, so that the second state gets the same entry. */
  small = function(data, small, 16, 5000);
  state = open_with_heap(luaL_checkstring(L, 1), &second);
  small = function(data, small, 5000, 9000);
  if (strcmp(small, BLOCK_TEXT) != 0 || function(data, small, 9000, 0) || second.calls != 0) abort();
  lua_close(state);
  return 2;
}
