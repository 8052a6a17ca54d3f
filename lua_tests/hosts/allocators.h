/* What C modules and hosts do with a state's allocator, for the specs of the heap.
 *
 * host.wrap_allocator([limit [, drops_data]]): puts an allocator on top, as a profiler or a memory limit does. It keeps
 *   its accounts in globals. With `drops_data` it passes on a `ud` of its own, which Lua's allocator ignores.
 * host.unwrap_allocator(): puts back the allocator that was there.
 * host.misalignment(size): the address, modulo 16, of a block of that size.
 * host.grow_blindly(size): grows a block that holds "header" without giving its old size, and returns its text.
 * host.share_allocator(code, threads, function): runs the code on each thread, in a new state that has this state's
 *   allocator, and calls the function meanwhile. All of them also free each other's blocks, through host.swap_block().
 *   Returns how many runs failed.
 * host.close_while_shared(setup, code): runs `setup` in a new state, and makes a second state with its allocator. Another
 *   thread closes the first state while this one runs the code in the second. Returns whether that failed, as 0 or 1.
 * host.outlive(code): runs the code in a new state, takes blocks from its allocator, and closes it. Then it resizes and
 *   frees the blocks, half of them on another thread. Returns whether they kept their contents. */
#include <pthread.h>

#define MAX_THREADS 8
#define BLOCK_TEXT "header"

#if LUA_VERSION_NUM >= 505
#define new_state(function, data) lua_newstate(function, data, 0)
#else
#define new_state(function, data) lua_newstate(function, data)
#endif

static struct {
  lua_Alloc function;
  void *data;
  long used, limit;
} wrapped;

static void *allocate_wrapping(void *data, void *block, size_t old_size, size_t size) {
  long more = (long)size - (long)(block ? old_size : 0);
  if (wrapped.limit && more > 0 && wrapped.used + more > wrapped.limit) return NULL;
  wrapped.used += more;
  return wrapped.function(data, block, old_size, size);
}

static int wrap_allocator(lua_State *L) {
  wrapped.function = lua_getallocf(L, &wrapped.data);
  wrapped.limit = (long)lua_tonumber(L, 1);
  lua_setallocf(L, allocate_wrapping, lua_toboolean(L, 2) ? &wrapped : wrapped.data);
  return 0;
}

static int unwrap_allocator(lua_State *L) {
  lua_setallocf(L, wrapped.function, wrapped.data);
  return 0;
}

static int misalignment(lua_State *L) {
  void *data;
  lua_Alloc function = lua_getallocf(L, &data);
  size_t size = (size_t)luaL_checkinteger(L, 1);
  void *first = function(data, NULL, 0, size), *second = function(data, NULL, 0, size);
  lua_pushinteger(L, (lua_Integer)(((size_t)first | (size_t)second) % 16));
  function(data, first, size, 0);
  function(data, second, size, 0);
  return 1;
}

static int grow_blindly(lua_State *L) {
  void *data;
  lua_Alloc function = lua_getallocf(L, &data);
  char *block = strcpy(function(data, NULL, 0, 32), BLOCK_TEXT);
  block = function(data, block, 0, (size_t)luaL_checkinteger(L, 1));
  block = function(data, block, (size_t)-1, 48);
  lua_pushstring(L, block);
  function(data, block, 0, 0);
  return 1;
}

/* Leaves a new block for some other caller, and resizes and frees the one that it finds. */
static int swap_block(lua_State *L) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static char *shelf[64];
  static unsigned turn;
  void *data;
  lua_Alloc function = lua_getallocf(L, &data);
  char *mine = strcpy(function(data, NULL, 0, 40), BLOCK_TEXT), *theirs;
  pthread_mutex_lock(&lock);
  theirs = shelf[++turn % 64];
  shelf[turn % 64] = mine;
  pthread_mutex_unlock(&lock);
  if (!theirs) return 0;
  theirs = function(data, theirs, 40, lua_toboolean(L, 1) ? 200 : 40);
  if (strcmp(theirs, BLOCK_TEXT) != 0) abort();
  function(data, theirs, 0, 0);
  return 0;
}

struct worker {
  lua_State *state;
  const char *code;
  int failed;
};

static void *run_worker(void *data) {
  struct worker *worker = data;
  worker->failed = luaL_dostring(worker->state, worker->code);
  lua_close(worker->state);
  return NULL;
}

static int share_allocator(lua_State *L) {
  struct worker workers[MAX_THREADS];
  pthread_t threads[MAX_THREADS];
  int count = (int)luaL_checkinteger(L, 2), failures, i;
  void *data;
  lua_Alloc function = lua_getallocf(L, &data);
  luaL_argcheck(L, count <= MAX_THREADS, 2, "too many threads");
  for (i = 0; i < count; i++) {
    workers[i].state = new_state(function, data);
    workers[i].code = luaL_checkstring(L, 1);
    luaL_openlibs(workers[i].state);
    lua_register(workers[i].state, "swap_block", swap_block);
    if (pthread_create(&threads[i], NULL, run_worker, &workers[i]) != 0) abort();
  }
  failures = lua_pcall(L, 0, 0, 0) != 0;
  for (i = 0; i < count; i++) {
    pthread_join(threads[i], NULL);
    failures += workers[i].failed;
  }
  lua_pushinteger(L, failures);
  return 1;
}

static int close_while_shared(lua_State *L) {
  struct worker closing = {luaL_newstate(), "", 0};
  pthread_t thread;
  void *data;
  lua_Alloc function;
  lua_State *sharing;
  luaL_openlibs(closing.state);
  if (luaL_dostring(closing.state, luaL_checkstring(L, 1))) abort();
  function = lua_getallocf(closing.state, &data);
  sharing = new_state(function, data);
  luaL_openlibs(sharing);
  if (pthread_create(&thread, NULL, run_worker, &closing) != 0) abort();
  lua_pushinteger(L, luaL_dostring(sharing, luaL_checkstring(L, 2)));
  pthread_join(thread, NULL);
  lua_close(sharing);
  return 1;
}

struct orphans {
  lua_Alloc function;
  void *data;
  char *blocks[50];
  int are_whole;
};

static void *free_orphans(void *data) {
  struct orphans *orphans = data;
  size_t i;
  for (i = 0; i < sizeof orphans->blocks / sizeof(char *); i++) {
    char *block = orphans->function(orphans->data, orphans->blocks[i], 16, 100);
    orphans->are_whole &= strcmp(block, BLOCK_TEXT) == 0;
    orphans->function(orphans->data, block, 100, 0);
  }
  return NULL;
}

static int outlive(lua_State *L) {
  struct orphans halves[2];
  pthread_t thread;
  size_t half, i;
  lua_State *state = luaL_newstate();
  luaL_openlibs(state);
  if (luaL_dostring(state, luaL_checkstring(L, 1))) abort();
  for (half = 0; half < 2; half++) {
    halves[half].function = lua_getallocf(state, &halves[half].data);
    halves[half].are_whole = 1;
    for (i = 0; i < sizeof halves->blocks / sizeof(char *); i++)
      halves[half].blocks[i] = strcpy(halves[half].function(halves[half].data, NULL, 0, 16), BLOCK_TEXT);
  }
  lua_close(state);
  if (pthread_create(&thread, NULL, free_orphans, &halves[0]) != 0) abort();
  free_orphans(&halves[1]);
  pthread_join(thread, NULL);
  lua_pushboolean(L, halves[0].are_whole && halves[1].are_whole);
  return 1;
}

/* Stack: table -> table */
static void add_functions(lua_State *L, const luaL_Reg *functions) {
  for (; functions->name; functions++) {
    lua_pushcfunction(L, functions->func);
    lua_setfield(L, -2, functions->name);
  }
}

static const luaL_Reg allocator_functions[] = {
    {"wrap_allocator", wrap_allocator}, {"unwrap_allocator", unwrap_allocator}, {"misalignment", misalignment},
    {"grow_blindly", grow_blindly},     {"swap_block", swap_block},             {"share_allocator", share_allocator},
    {"outlive", outlive},               {"close_while_shared", close_while_shared},
    {NULL, NULL}};
