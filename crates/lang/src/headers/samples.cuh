// What code from NVIDIA's samples expects of their helper_cuda.h and helper_functions.h. A program's own comes first.

void __fail_on(cudaError_t error, const char *what) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "CUDA error %d (%s): %s\n", error, cudaGetErrorName(error), what);
    exit(EXIT_FAILURE);
}
/// Ends the program if a call has failed.
void checkCudaErrors(cudaError_t error) { __fail_on(error, cudaGetErrorString(error)); }
void getLastCudaError(const char *message) { __fail_on(cudaGetLastError(), message); }
/// There is one simulated GPU, with the number 0.
int findCudaDevice(int argc, const char **argv) { return 0; }
constexpr int EXIT_WAIVED = 2;

// What follows the option `-name` or `--name` in its argument: nothing, or `=` and a value.
const char *__after_option(int count, const char **arguments, const char *name) {
    for (int i = count - 1; i > 0; i--) {
        const char *text = arguments[i], *wanted = name;
        while (*text == '-') text++;
        while (*wanted && tolower(*text) == tolower(*wanted)) text++, wanted++;
        if (!*wanted && (!*text || *text == '=')) return text;
    }
    return NULL;
}
/// Reads an option such as `--size=1024` from the program's arguments. One that is missing is 0.
bool checkCmdLineFlag(int argc, const char **argv, const char *name) { return __after_option(argc, argv, name); }
bool getCmdLineArgumentString(int argc, const char **argv, const char *name, char **value) {
    const char *rest = __after_option(argc, argv, name);
    *value = rest ? (char *)rest + (*rest == '=') : NULL;
    return rest;
}
int getCmdLineArgumentInt(int argc, const char **argv, const char *name) {
    char *value;
    return getCmdLineArgumentString(argc, argv, name, &value) ? atoi(value) : 0;
}
float getCmdLineArgumentFloat(int argc, const char **argv, const char *name) {
    char *value;
    return getCmdLineArgumentString(argc, argv, name, &value) ? atof(value) : 0;
}

struct StopWatchInterface {
    long __total = 0, __started = -1;
    int __sessions = 0;
    void start() { __started = __nanoseconds(); }
    void stop() { __total += __running(); __started = -1; __sessions++; }
    void reset() { __total = __sessions = 0; if (__started >= 0) start(); }
    long __running() { return __started < 0 ? 0 : __nanoseconds() - __started; }
    float getTime() { return (__total + __running()) / 1e6; }
    float getAverageTime() { return __sessions ? __total / 1e6 / __sessions : 0; }
};
/// The samples' stopwatch, which reads modelled time in milliseconds.
bool sdkCreateTimer(StopWatchInterface **timer) { return *timer = new StopWatchInterface; }
bool sdkDeleteTimer(StopWatchInterface **timer) { delete *timer; *timer = NULL; return true; }
bool sdkStartTimer(StopWatchInterface **timer) { if (*timer) (*timer)->start(); return true; }
bool sdkStopTimer(StopWatchInterface **timer) { if (*timer) (*timer)->stop(); return true; }
bool sdkResetTimer(StopWatchInterface **timer) { if (*timer) (*timer)->reset(); return true; }
float sdkGetTimerValue(StopWatchInterface **timer) { return *timer ? (*timer)->getTime() : 0; }
float sdkGetAverageTimerValue(StopWatchInterface **timer) { return *timer ? (*timer)->getAverageTime() : 0; }
