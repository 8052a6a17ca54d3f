/* host.run_states(code, threads, count): each thread opens `count` states in turn, runs the code in
 * each and closes it. Returns how many runs failed, and how many bytes were never freed. */
#include <pthread.h>

#define MAX_THREADS 8

struct job {
  const char *code;
  int count, failures;
  long bytes;
};

static void *allocate_counting(void *data, void *block, size_t old_size, size_t size) {
  ((struct job *)data)->bytes += (long)size - (block ? (long)old_size : 0);
  if (size > 0) return realloc(block, size);
  free(block);
  return NULL;
}

static void *run_job(void *data) {
  struct job *job = data;
  while (job->count-- > 0) {
#if LUA_VERSION_NUM >= 505
    lua_State *L = lua_newstate(allocate_counting, job, (unsigned)job->count);
#else
    lua_State *L = lua_newstate(allocate_counting, job);
#endif
    luaL_openlibs(L);
    job->failures += luaL_dostring(L, job->code);
    lua_close(L);
  }
  return NULL;
}

static int run_states(lua_State *L) {
  struct job jobs[MAX_THREADS], total = {luaL_checkstring(L, 1), (int)luaL_checkinteger(L, 3), 0, 0};
  pthread_t threads[MAX_THREADS];
  int count = (int)luaL_checkinteger(L, 2), i;
  luaL_argcheck(L, count <= MAX_THREADS, 2, "too many threads");
  for (i = 0; i < count; i++) {
    jobs[i] = total;
    if (pthread_create(&threads[i], NULL, run_job, &jobs[i]) != 0) abort();
  }
  for (i = 0; i < count; i++) {
    pthread_join(threads[i], NULL);
    total.failures += jobs[i].failures;
    total.bytes += jobs[i].bytes;
  }
  lua_pushinteger(L, total.failures);
  lua_pushinteger(L, total.bytes);
  return 2;
}
