// Environment variables, and OpenMP with one thread.

struct __Setting {
    char *name, *value;
    __Setting *next;
};

__Setting *__environment;

__Setting *__setting(const char *name) {
    __Setting *at = __environment;
    while (at && strcmp(at->name, name) != 0) at = at->next;
    return at;
}

/// The environment starts empty, and its variables change nothing in the simulated GPU.
char *getenv(const char *name) { return __setting(name) ? __setting(name)->value : NULL; }
int setenv(const char *name, const char *value, int overwrites) {
    if (!*name || strchr(name, '=')) return -1;
    if (!__setting(name)) __environment = new __Setting{strdup(name), NULL, __environment};
    if (overwrites || !getenv(name)) __setting(name)->value = strdup(value);
    return 0;
}
int unsetenv(const char *name) {
    if (__setting(name)) __setting(name)->value = NULL;
    return 0;
}

/// The host has one thread, so a loop or a region under `#pragma omp` runs once, in order.
int omp_get_thread_num() { return 0; }
int omp_get_num_threads() { return 1; }
int omp_get_max_threads() { return 1; }
int omp_get_num_procs() { return 1; }
void omp_set_num_threads(int count) {}
void omp_set_dynamic(int may_adjust) {}

/// Modelled time, in seconds.
double omp_get_wtime() { return __nanoseconds() / 1e9; }
