// NVTX marks a program for a profiler. Without one its calls do nothing, here as on a GPU.

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB };
enum nvtxMessageType_t { NVTX_MESSAGE_UNKNOWN, NVTX_MESSAGE_TYPE_ASCII };
typedef uint64_t nvtxRangeId_t;

struct nvtxEventAttributes_t {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    union { const char *ascii; } message;
};

constexpr int NVTX_NO_PUSH_POP_TRACKING = -2;
int nvtxRangePushA(const char *name) { return NVTX_NO_PUSH_POP_TRACKING; }
int nvtxRangePush(const char *name) { return NVTX_NO_PUSH_POP_TRACKING; }
int nvtxRangePushEx(const nvtxEventAttributes_t *range) { return NVTX_NO_PUSH_POP_TRACKING; }
int nvtxRangePop() { return NVTX_NO_PUSH_POP_TRACKING; }
nvtxRangeId_t nvtxRangeStartA(const char *name) { return 0; }
nvtxRangeId_t nvtxRangeStart(const char *name) { return 0; }
nvtxRangeId_t nvtxRangeStartEx(const nvtxEventAttributes_t *range) { return 0; }
void nvtxRangeEnd(nvtxRangeId_t range) {}
void nvtxMarkA(const char *name) {}
void nvtxMark(const char *name) {}
void nvtxMarkEx(const nvtxEventAttributes_t *mark) {}
void nvtxNameOsThreadA(uint32_t thread, const char *name) {}
void nvtxNameCudaDeviceA(int device, const char *name) {}
void nvtxNameCudaStreamA(cudaStream_t stream, const char *name) {}
void nvtxNameCudaEventA(cudaEvent_t event, const char *name) {}

namespace nvtx3 {
struct scoped_range {
    explicit scoped_range(const char *name) {}
};

void mark(const char *name) {}
}

#define NVTX3_FUNC_RANGE() ((void)0)
