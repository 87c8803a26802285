// What code from NVIDIA's samples expects of their helper_cuda.h and helper_functions.h. If a
// program brings its own copy of such a header, that copy is used instead.

void __fail_on(cudaError_t error, const char *what) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "CUDA error %d (%s): %s\n", error, cudaGetErrorName(error), what);
    exit(EXIT_FAILURE);
}

/// Ends the program if a call has failed.
void checkCudaErrors(cudaError_t error) { __fail_on(error, cudaGetErrorString(error)); }

template <typename Status> void checkCudaErrors(Status status) {
    if (!status) return;
    fprintf(stderr, "CUDA error %d in a library\n", (int)status);
    exit(EXIT_FAILURE);
}

void printLastCudaError(const char *message) {
    if (cudaError_t error = cudaGetLastError())
        fprintf(stderr, "CUDA error %d (%s): %s\n", error, cudaGetErrorName(error), message);
}

void getLastCudaError(const char *message) { __fail_on(cudaGetLastError(), message); }
constexpr int EXIT_WAIVED = 2;
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
const char *_cudaGetErrorEnum(cudaError_t error) { return cudaGetErrorName(error); }

int _ConvertSMVer2Cores(int major, int minor) {
    return major == 7 || minor == 0 && (major == 6 || major == 8) ? 64 : 128;
}

const char *_ConvertSMVer2ArchName(int major, int minor) {
    if (major == 7) return minor < 5 ? "Volta" : "Turing";
    if (major == 8) return minor < 9 ? "Ampere" : "Ada";
    return major == 6 ? "Pascal" : major == 9 ? "Hopper" : "Blackwell";
}

int __major() { return __attribute_of_device(cudaDevAttrComputeCapabilityMajor); }
int __minor() { return __attribute_of_device(cudaDevAttrComputeCapabilityMinor); }

/// There is one simulated GPU, with the number 0.
int gpuGetMaxGflopsDeviceId() { return 0; }
int gpuDeviceInit(int device) { return device > 0 ? -device : 0; }

int findCudaDevice(int argc, const char **argv) {
    printf("GPU Device 0: \"%s\" with compute capability %d.%d\n\n",
           _ConvertSMVer2ArchName(__major(), __minor()), __major(), __minor());
    return 0;
}

bool checkCudaCapabilities(int major, int minor) {
    return 10 * __major() + __minor() >= 10 * major + minor;
}

// Finds the option `-name` or `--name`, and gives what follows it in its argument: nothing, or `=`
// and a value. Gives NULL if the option is missing.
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
bool checkCmdLineFlag(int argc, const char **argv, const char *name) {
    return __after_option(argc, argv, name);
}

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

    void stop() {
        __total += __running();
        __started = -1;
        __sessions++;
    }

    void reset() {
        __total = __sessions = 0;
        if (__started >= 0) start();
    }

    long __running() { return __started < 0 ? 0 : __nanoseconds() - __started; }
    float getTime() { return (__total + __running()) / 1e6; }
    float getAverageTime() { return __sessions ? __total / 1e6 / __sessions : 0; }
};

/// The samples' stopwatch, which reads modelled time in milliseconds.
bool sdkCreateTimer(StopWatchInterface **timer) { return *timer = new StopWatchInterface; }

bool sdkDeleteTimer(StopWatchInterface **timer) {
    delete *timer;
    *timer = NULL;
    return true;
}

bool sdkStartTimer(StopWatchInterface **timer) {
    if (*timer) (*timer)->start();
    return true;
}

bool sdkStopTimer(StopWatchInterface **timer) {
    if (*timer) (*timer)->stop();
    return true;
}

bool sdkResetTimer(StopWatchInterface **timer) {
    if (*timer) (*timer)->reset();
    return true;
}

float sdkGetTimerValue(StopWatchInterface **timer) { return *timer ? (*timer)->getTime() : 0; }

float sdkGetAverageTimerValue(StopWatchInterface **timer) {
    return *timer ? (*timer)->getAverageTime() : 0;
}

// Comparing results.
template <typename T, typename S>
bool compareData(const T *reference, const T *data, unsigned count, S epsilon, float threshold) {
    unsigned errors = 0;
    for (unsigned i = 0; i < count; i++)
        errors += !(fabsf((float)reference[i] - (float)data[i]) <= epsilon);
    if (threshold == 0) return errors == 0;
    if (errors)
        printf("%4.2f(%%) of bytes mismatched (count=%d)\n", errors * 100.0f / count, errors);
    return errors < count * threshold;
}

bool sdkCompareL2fe(const float *reference, const float *data, unsigned count, float epsilon) {
    float error = 0, size = 0;
    for (unsigned i = 0; i < count; i++) {
        error += (reference[i] - data[i]) * (reference[i] - data[i]);
        size += reference[i] * reference[i];
    }
    return size >= 1e-7 && sqrtf(error) / sqrtf(size) < epsilon;
}

// Files of numbers, and pictures.
char *sdkFindFilePath(const char *name, const char *program) {
    FILE *file = fopen(name, "rb");
    return file ? (fclose(file), strdup(name)) : NULL;
}

template <typename T, typename S>
bool sdkWriteFile(const char *name, const T *data, unsigned count, S epsilon, bool isVerbose,
                  bool appends = false) {
    FILE *file = fopen(name, appends ? "a" : "w");
    if (!appends) fprintf(file, "# %g\n", (double)epsilon);
    for (unsigned i = 0; i < count; i++) fprintf(file, T(0.5) ? "%g " : "%.0f ", (double)data[i]);
    fputc('\n', file);
    return !fclose(file);
}

// Reads the next number of a picture's header, and the one space after it.
unsigned __header_number(FILE *file) {
    int c = fgetc(file);
    for (bool is_comment = false; c != EOF && (is_comment || !isdigit(c)); c = fgetc(file))
        is_comment = c == '#' || is_comment && c != '\n';
    unsigned number = 0;
    for (; isdigit(c); c = fgetc(file)) number = 10 * number + c - '0';
    return number;
}

// A pixel has `kept` values in memory. Floats run from 0 to 1.
template <typename T>
bool __load_picture(const char *name, T **data, unsigned *width, unsigned *height, unsigned kept) {
    FILE *file = fopen(name, "rb");
    if (!file) return false;
    unsigned channels = __header_number(file) == 5 ? 1 : 3;
    *width = __header_number(file);
    *height = __header_number(file);
    __header_number(file);
    size_t count = (size_t)*width * *height * kept;
    if (!*data) *data = (T *)malloc(count * sizeof(T));
    for (size_t i = 0; i < count; i++)
        (*data)[i] = i % kept < channels ? fgetc(file) / T(T(0.5) ? 255 : 1) : 0;
    return !fclose(file);
}

template <typename T>
bool __save_picture(const char *name, const T *data, unsigned width, unsigned height,
                    unsigned kept) {
    FILE *file = fopen(name, "wb");
    fprintf(file, "P%d\n%u\n%u\n255\n", kept == 1 ? 5 : 6, width, height);
    for (size_t i = 0; i < (size_t)width * height * kept; i++) {
        unsigned char byte = data[i] * T(T(0.5) ? 255 : 1);
        if (i % kept < 3) fwrite(&byte, 1, 1, file);
    }
    return !fclose(file);
}

template <typename T>
bool sdkLoadPGM(const char *name, T **data, unsigned *width, unsigned *height) {
    return __load_picture(name, data, width, height, 1);
}

template <typename T>
bool sdkLoadPPM4(const char *name, T **data, unsigned *width, unsigned *height) {
    return __load_picture(name, data, width, height, 4);
}

bool sdkLoadPPM4ub(const char *name, unsigned char **data, unsigned *width, unsigned *height) {
    return sdkLoadPPM4(name, data, width, height);
}

template <typename T>
bool sdkSavePGM(const char *name, const T *data, unsigned width, unsigned height) {
    return __save_picture(name, data, width, height, 1);
}

bool sdkSavePPM4ub(const char *name, const unsigned char *data, unsigned width, unsigned height) {
    return __save_picture(name, data, width, height, 4);
}
