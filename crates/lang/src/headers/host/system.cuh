// Rarer parts of the C library and of POSIX.

constexpr int _SC_PAGESIZE = 30, _SC_NPROCESSORS_ONLN = 84, _IOFBF = 0, _IOLBF = 1, _IONBF = 2;

// Output is never held back, so a stream's buffer changes nothing.
void setbuf(FILE *stream, char *buffer) {}
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) { return 0; }

ssize_t getline(char **line, size_t *room, FILE *stream) {
    size_t length = 0;
    if (!*line) *line = (char *)malloc(*room = 120);
    for (int c = 0; c != '\n' && (c = fgetc(stream)) != EOF; (*line)[length] = 0) {
        if (length + 2 > *room) *line = (char *)realloc(*line, *room = 2 * length + 2);
        (*line)[length++] = c;
    }
    return length ? length : -1;
}

int strncasecmp(const char *a, const char *b, size_t most) {
    for (size_t i = 0; i < most && (a[i] || b[i]); i++)
        if (int order = tolower((unsigned char)a[i]) - tolower((unsigned char)b[i])) return order;
    return 0;
}

int strcasecmp(const char *a, const char *b) { return strncasecmp(a, b, SIZE_MAX); }

size_t strspn(const char *text, const char *any) {
    size_t length = 0;
    while (text[length] && strchr(any, text[length])) length++;
    return length;
}

size_t strcspn(const char *text, const char *any) {
    size_t length = 0;
    while (!strchr(any, text[length])) length++;
    return length;
}

char *strtok_r(char *text, const char *separators, char **rest) {
    if (!text) text = *rest;
    text += strspn(text, separators);
    *rest = text + strcspn(text, separators);
    if (!*text) return NULL;
    if (**rest) *(*rest)++ = 0;
    return text;
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return strtok_r(text, separators, &rest);
}

void *memchr(const void *data, int c, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        if (((const char *)data)[i] == (char)c) return (char *)data + i;
    return NULL;
}

void bzero(void *data, size_t bytes) { memset(data, 0, bytes); }
void *memalign(size_t alignment, size_t bytes) { return malloc(bytes); }

struct div_t { int quot, rem; };
div_t div(int a, int b) { return {a / b, a % b}; }
constexpr long __builtin_expect(long value, long likely) { return value; }

long lrand48() {
    drand48();
    return __rand48_state >> 17;
}

int rand_r(unsigned *seed) {
    int result = 0;
    for (int round = 0; round < 3; round++) {
        *seed = *seed * 1103515245 + 12345;
        result = result << 10 ^ *seed / 65536 % (round ? 1024 : 2048);
    }
    return result;
}

// GCC's atomics are plain loads and stores here, because the host has one thread, and a kernel runs
// only while the host waits.
#define UPDATE(name, op) \
    template <typename T, typename U> T __sync_fetch_and_##name(T *place, U value) { \
        T old = *place; \
        *place = old op value; \
        return old; \
    } \
    template <typename T, typename U> T __sync_##name##_and_fetch(T *place, U value) { \
        return *place = *place op value; \
    }

UPDATE(add, +)
UPDATE(sub, -)
UPDATE(and, &)
UPDATE(or, |)
UPDATE(xor, ^)
#undef UPDATE

template <typename T, typename U> T __sync_lock_test_and_set(T *place, U value) {
    T old = *place;
    *place = value;
    return old;
}

template <typename T, typename U, typename V>
T __sync_val_compare_and_swap(T *place, U expected, V value) {
    T old = *place;
    if (old == (T)expected) *place = value;
    return old;
}

void __sync_synchronize() {}

int nanosleep(const timespec *length, timespec *left) {
    __nanoseconds(length->tv_sec * 1000000000L + length->tv_nsec);
    return 0;
}

int getpid() { return 1000; }
int getpagesize() { return 4096; }

long sysconf(int name) {
    return name == _SC_PAGESIZE ? 4096 : name == _SC_NPROCESSORS_ONLN ? 1 : -1;
}

int gethostname(char *name, size_t room) {
    snprintf(name, room, "warpscope");
    return 0;
}

struct utsname { char sysname[65], nodename[65], release[65], version[65], machine[65]; };

int uname(utsname *system) {
    *system = {"Linux", "warpscope", "simulated", "simulated", "x86_64"};
    return 0;
}
