/* What the specs need of threads and processes.
 *
 * host.run_states(code, threads, count [, plain]): each thread opens `count` states in turn, runs the code
 *   in each and closes it. Returns how many runs failed, and how many bytes were never freed. The states'
 *   allocator counts those through its data, unless `plain` asks for the usual one.
 * host.run_moving(code, count [, starts_here]): runs the code so many times in one state, each time on a new thread,
 *   and closes the state on yet another. With `starts_here` it first runs on this thread. Returns how many runs failed.
 * host.run_forked(function): calls it in a child process, and returns whether it succeeded there.
 * host.limit_memory([bytes]): limits the address space to its present size and so many bytes, or lifts that. */
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct job {
  const char *code;
  int count, failures;
  long bytes;
  int plain;
  lua_State *state;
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
    lua_State *L = job->plain ? luaL_newstate() : new_state(allocate_counting, job);
    luaL_openlibs(L);
    job->failures += luaL_dostring(L, job->code);
    lua_close(L);
  }
  return NULL;
}

static int run_states(lua_State *L) {
  struct job jobs[MAX_THREADS], total = {luaL_checkstring(L, 1), (int)luaL_checkinteger(L, 3), 0, 0, lua_toboolean(L, 4), NULL};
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

static void *run_or_close(void *data) {
  struct job *job = data;
  if (job->count < 0) lua_close(job->state);
  else job->failures += luaL_dostring(job->state, job->code);
  return NULL;
}

static int run_moving(lua_State *L) {
  struct job job = {luaL_checkstring(L, 1), (int)luaL_checkinteger(L, 2), 0, 0, 1, luaL_newstate()};
  pthread_t thread;
  luaL_openlibs(job.state);
  if (lua_toboolean(L, 3)) run_or_close(&job);
  while (job.count-- >= 0)
    if (pthread_create(&thread, NULL, run_or_close, &job) != 0 || pthread_join(thread, NULL) != 0) abort();
  lua_pushinteger(L, job.failures);
  return 1;
}

static int run_forked(lua_State *L) {
  int status = -1;
  pid_t child = fork();
  if (child == 0) _exit(lua_pcall(L, 0, 0, 0));
  waitpid(child, &status, 0);
  lua_pushboolean(L, status == 0);
  return 1;
}

static int limit_memory(lua_State *L) {
  struct rlimit limit;
  unsigned long pages;
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = limit.rlim_max;
  if (lua_isnumber(L, 1)) {
    FILE *sizes = fopen("/proc/self/statm", "r");
    if (!sizes || fscanf(sizes, "%lu", &pages) != 1) abort();
    fclose(sizes);
    limit.rlim_cur = pages * (rlim_t)sysconf(_SC_PAGESIZE) + (rlim_t)lua_tointeger(L, 1);
  }
  return setrlimit(RLIMIT_AS, &limit) == 0 ? 0 : luaL_error(L, "setrlimit failed");
}

static const luaL_Reg state_functions[] = {{"run_states", run_states}, {"run_moving", run_moving},
                                           {"run_forked", run_forked}, {"limit_memory", limit_memory}, {NULL, NULL}};
