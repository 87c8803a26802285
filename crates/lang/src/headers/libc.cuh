// The everyday C library, but for its input and output.

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647
#define CLOCKS_PER_SEC 1000000L
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_MONOTONIC_RAW 4

char *optarg;
int optind = 1, optopt, __option_letter;

/// The next option in the arguments, `'?'` for a wrong one, or -1 at the first that is no option.
int getopt(int count, char *const *arguments, const char *options) {
    if (optind >= count || arguments[optind][0] != '-' || !arguments[optind][1]) return -1;
    if (arguments[optind][1] == '-' && !arguments[optind][2]) return optind++, -1;
    char *rest = arguments[optind] + 2 + __option_letter++;
    optopt = rest[-1];
    while (*options && *options != optopt) options++;
    bool takes_value = *options && options[1] == ':';
    if (takes_value || !*rest) optind++, __option_letter = 0;
    optarg = !takes_value ? NULL : *rest ? rest : optind < count ? arguments[optind++] : NULL;
    return *options && (optarg || !takes_value) ? optopt : '?';
}

/// A simulated program has no shell, so this runs nothing.
int system(const char *command) { return -1; }

/// Ends the program with an exit code.
void exit(int code) asm("Exit");
void abort() { exit(134); }

BOTH void __assert_fail(const char *condition) asm("AssertFailed");

// `assert` stands for one of these two macros, depending on NDEBUG.
#define __assert_on(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__))
#define __assert_off(...) ((void)0)

/// Allocates memory on the side that calls it. A kernel cannot reach what the host allocates.
BOTH void *malloc(size_t bytes) asm("Malloc");
void *calloc(size_t count, size_t size) asm("Calloc");
void *realloc(void *pointer, size_t bytes) asm("Realloc");
void *aligned_alloc(size_t alignment, size_t bytes) { return malloc(bytes); }
int posix_memalign(void **pointer, size_t alignment, size_t bytes) {
    *pointer = malloc(bytes);
    return 0;
}

/// Releases memory from `malloc`.
BOTH void free(void *pointer) asm("Free");

/// Copies bytes on one side. Between host and GPU, use `cudaMemcpy`.
void *memcpy(void *to, const void *from, size_t bytes) asm("Memmove");
void *memmove(void *to, const void *from, size_t bytes) asm("Memmove");
BOTH void *memcpy(void *to, const void *from, size_t bytes) {
    struct Byte { char value; };
    for (size_t i = 0; i < bytes; i++) ((Byte *)to)[i] = ((const Byte *)from)[i];
    return to;
}

/// Sets every byte to `value`.
void *memset(void *to, int value, size_t bytes) asm("Memset");
BOTH void *memset(void *to, int value, size_t bytes) {
    for (size_t i = 0; i < bytes; i++) ((char *)to)[i] = value;
    return to;
}

/// Compares: negative, zero or positive as `a` sorts before, with or after `b`.
int memcmp(const void *a, const void *b, size_t bytes) {
    const unsigned char *p = (const unsigned char *)a, *q = (const unsigned char *)b;
    for (size_t i = 0; i < bytes; i++)
        if (p[i] != q[i]) return p[i] - q[i];
    return 0;
}
int strncmp(const char *a, const char *b, size_t most) {
    for (size_t i = 0; i < most && (a[i] || b[i]); i++)
        if (a[i] != b[i]) return (unsigned char)a[i] - (unsigned char)b[i];
    return 0;
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

/// The number of characters before the closing zero.
size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length]) length++;
    return length;
}

/// Copies a string, or appends it to another.
char *strcpy(char *to, const char *from) { return (char *)memcpy(to, from, strlen(from) + 1); }
char *strcat(char *to, const char *from) {
    strcpy(to + strlen(to), from);
    return to;
}
char *strdup(const char *text) { return strcpy((char *)malloc(strlen(text) + 1), text); }
char *strncpy(char *to, const char *from, size_t size) {
    for (size_t i = 0; i < size; i++) to[i] = *from ? *from++ : 0;
    return to;
}
char *strncat(char *to, const char *from, size_t most) {
    char *end = to + strlen(to);
    for (; most && *from; most--) *end++ = *from++;
    *end = 0;
    return to;
}

/// Finds a character or a string inside a string, or gives NULL.
char *strchr(const char *text, int c) {
    for (; *text != (char)c; text++)
        if (!*text) return NULL;
    return (char *)text;
}
char *strrchr(const char *text, int c) {
    for (long i = strlen(text); i >= 0; i--)
        if (text[i] == (char)c) return (char *)text + i;
    return NULL;
}
char *strstr(const char *text, const char *part) {
    for (size_t length = strlen(part); strncmp(text, part, length); text++)
        if (!*text) return NULL;
    return (char *)text;
}

/// Classifies an ASCII character, or changes its case.
int isdigit(int c) { return c >= '0' && c <= '9'; }
int isupper(int c) { return c >= 'A' && c <= 'Z'; }
int islower(int c) { return c >= 'a' && c <= 'z'; }
int isalpha(int c) { return isupper(c) || islower(c); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isxdigit(int c) { return isdigit(c) || isalpha(c) && (c | 32) <= 'f'; }
int isspace(int c) { return c == ' ' || c >= '\t' && c <= '\r'; }
int isprint(int c) { return c >= ' ' && c <= '~'; }
int ispunct(int c) { return isprint(c) && c != ' ' && !isalnum(c); }
int toupper(int c) { return islower(c) ? c - 32 : c; }
int tolower(int c) { return isupper(c) ? c + 32 : c; }

// Reads an integer, and gives its size without the sign, or ULONG_MAX if that does not fit.
unsigned long __read_digits(const char *text, char **end, int base, bool *is_negative, bool *fits) {
    if (end) *end = (char *)text;
    while (isspace(*text)) text++;
    *is_negative = *text == '-';
    if (*is_negative || *text == '+') text++;
    if ((base == 0 || base == 16) && text[0] == '0' && tolower(text[1]) == 'x' && isxdigit(text[2]))
        text += 2, base = 16;
    if (base == 0) base = *text == '0' ? 8 : 10;
    unsigned long value = 0;
    for (*fits = true; isalnum(*text); text++) {
        int digit = isdigit(*text) ? *text - '0' : tolower(*text) - 'a' + 10;
        if (digit >= base) break;
        *fits = *fits && value <= (ULONG_MAX - digit) / base;
        value = *fits ? value * base + digit : ULONG_MAX;
        if (end) *end = (char *)text + 1;
    }
    return value;
}

/// Reads a number from the start of a string.
unsigned long strtoul(const char *text, char **end, int base) {
    bool is_negative, fits;
    unsigned long size = __read_digits(text, end, base, &is_negative, &fits);
    return is_negative && fits ? -size : size;
}
long strtol(const char *text, char **end, int base) {
    bool is_negative, fits;
    unsigned long size = __read_digits(text, end, base, &is_negative, &fits);
    return size > LONG_MAX ? (is_negative ? LONG_MIN : LONG_MAX) : is_negative ? -size : size;
}
long long strtoll(const char *text, char **end, int base) { return strtol(text, end, base); }
unsigned long long strtoull(const char *text, char **end, int base) {
    return strtoul(text, end, base);
}
int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtol(text, NULL, 10); }
double strtod(const char *text, char **end) asm("Strtod");
float strtof(const char *text, char **end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, NULL); }

/// The next number of glibc's pseudo-random sequence, from 0 to RAND_MAX.
int rand() asm("Rand");
long random() { return rand(); }

/// Restarts the sequence of `rand`.
void srand(unsigned seed) asm("Srand");
void srandom(unsigned seed) asm("Srand");

unsigned long __rand48_state;

/// A pseudo-random number from 0 up to 1, and its seed.
double drand48() {
    __rand48_state = (__rand48_state * 0x5DEECE66DUL + 11) & 0xFFFFFFFFFFFFUL;
    return __rand48_state / 281474976710656.0;
}
void srand48(long seed) { __rand48_state = (unsigned long)(unsigned)seed << 16 | 0x330E; }

/// Sorts an array with a comparison function. Equal elements keep their order.
void qsort(void *array, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    if (count < 2) return;
    char *left = (char *)array, *middle = left + count / 2 * size, *end = left + count * size;
    qsort(left, count / 2, size, compare);
    qsort(middle, count - count / 2, size, compare);
    char *merged = (char *)malloc(count * size), *to = merged, *right = middle;
    for (; left < middle; to += size) {
        bool takes_left = right == end || compare(left, right) <= 0;
        memcpy(to, takes_left ? left : right, size);
        if (takes_left) left += size;
        else right += size;
    }
    memcpy(array, merged, to - merged);
    free(merged);
}

struct timeval {
    time_t tv_sec;
    long tv_usec;
};

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

long __nanoseconds(long sleep = 0) asm("Nanoseconds");

/// Modelled time. It starts at the same instant in every run, so that runs repeat.
time_t time(time_t *result) {
    time_t now = 1700000000 + __nanoseconds() / 1000000000;
    if (result) *result = now;
    return now;
}
clock_t clock() { return __nanoseconds() / 1000; }
double difftime(time_t end, time_t start) { return end - start; }
int clock_gettime(int id, timespec *now) {
    now->tv_nsec = __nanoseconds() % 1000000000;
    time(&now->tv_sec);
    return 0;
}
struct timezone { int tz_minuteswest, tz_dsttime; };
int gettimeofday(timeval *now, void *zone) {
    if (zone) *(timezone *)zone = {};
    now->tv_usec = __nanoseconds() / 1000 % 1000000;
    time(&now->tv_sec);
    return 0;
}

/// Lets modelled time pass, without waiting in real time.
int usleep(unsigned microseconds) {
    __nanoseconds(microseconds * 1000L);
    return 0;
}
unsigned sleep(unsigned seconds) {
    __nanoseconds(seconds * 1000000000L);
    return 0;
}
