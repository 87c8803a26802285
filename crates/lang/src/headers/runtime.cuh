// The CUDA runtime: errors, memory, limits, and the properties of the GPU.

// Each row has an error's name, its code, and the text that CUDA gives for it.
#define ERRORS(F) \
    F(cudaSuccess, 0, "no error") \
    F(cudaErrorInvalidValue, 1, "invalid argument") \
    F(cudaErrorMemoryAllocation, 2, "out of memory") \
    F(cudaErrorInitializationError, 3, "initialization error") \
    F(cudaErrorInvalidConfiguration, 9, "invalid configuration argument") \
    F(cudaErrorInvalidChannelDescriptor, 20, "invalid channel descriptor") \
    F(cudaErrorInvalidFilterSetting, 26, "linear filtering not supported for non-float type") \
    F(cudaErrorInvalidNormSetting, 27, "read as normalized float not supported for data type") \
    F(cudaErrorInvalidPitchValue, 12, "invalid pitch argument") \
    F(cudaErrorInvalidSymbol, 13, "invalid device symbol") \
    F(cudaErrorInvalidDevicePointer, 17, "invalid device pointer") \
    F(cudaErrorInvalidMemcpyDirection, 21, "invalid copy direction for memcpy") \
    F(cudaErrorInsufficientDriver, 35, \
      "CUDA driver version is insufficient for CUDA runtime version") \
    F(cudaErrorInvalidDeviceFunction, 98, "invalid device function") \
    F(cudaErrorNoDevice, 100, "no CUDA-capable device is detected") \
    F(cudaErrorInvalidDevice, 101, "invalid device ordinal") \
    F(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture") \
    F(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") \
    F(cudaErrorIllegalState, 401, "the operation cannot be performed in the present state") \
    F(cudaErrorNotReady, 600, "device not ready") \
    F(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") \
    F(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
    F(cudaErrorPeerAccessAlreadyEnabled, 704, "peer access is already enabled") \
    F(cudaErrorAssert, 710, "device-side assert triggered") \
    F(cudaErrorHostMemoryAlreadyRegistered, 712, \
      "part or all of the requested memory range is already mapped") \
    F(cudaErrorHostMemoryNotRegistered, 713, \
      "pointer does not correspond to a registered memory region") \
    F(cudaErrorMisalignedAddress, 716, "misaligned address") \
    F(cudaErrorLaunchFailure, 719, "unspecified launch failure") \
    F(cudaErrorCooperativeLaunchTooLarge, 720, "too many blocks in cooperative launch") \
    F(cudaErrorNotSupported, 801, "operation not supported") \
    F(cudaErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing") \
    F(cudaErrorStreamCaptureInvalidated, 901, \
      "operation failed due to a previous error during capture") \
    F(cudaErrorStreamCaptureUnmatched, 903, "the capture was not initiated in this stream") \
    F(cudaErrorStreamCaptureUnjoined, 904, "capturing stream has unjoined work") \
    F(cudaErrorStreamCaptureImplicit, 906, \
      "operation would make the legacy stream depend on a capturing blocking stream") \
    F(cudaErrorGraphExecUpdateFailure, 910, \
      "the graph update was not performed because it included changes which violated constraints specific to instantiated graph update") \
    F(cudaErrorUnknown, 999, "unknown error")

#define AS_VALUE(name, code, text) name = code,
#define AS_NAME(name, code, text) case code: return #name;
#define AS_TEXT(name, code, text) case code: return text;

/// A status that calls to the CUDA runtime return.
typedef enum cudaError { ERRORS(AS_VALUE) } cudaError_t;

/// Describes an error code.
BOTH const char *cudaGetErrorString(cudaError_t error) {
    switch (error) { ERRORS(AS_TEXT) }
    return "unrecognized error code";
}
BOTH const char *cudaGetErrorName(cudaError_t error) {
    switch (error) { ERRORS(AS_NAME) }
    return "unrecognized error code";
}

/// The last error, which this call also clears. It is the only way to see that a launch failed.
cudaError_t cudaGetLastError() asm("Cuda GetLastError");

/// The last error, without clearing it.
cudaError_t cudaPeekAtLastError() asm("Cuda PeekAtLastError");

cudaError_t __status() asm("Cuda Succeed");
cudaError_t __refuse(cudaError_t error, const char *reason) asm("Cuda Refuse");
cudaError_t __no_such_device() asm("Cuda NoSuchDevice");

cudaError_t __require(bool holds, const char *reason) {
    return holds ? __status() : __refuse(cudaErrorInvalidValue, reason);
}

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
#define cudaMemAttachGlobal 1
#define cudaMemAttachHost 2
#define cudaHostAllocDefault 0
#define cudaHostAllocPortable 1
#define cudaHostAllocMapped 2
#define cudaHostAllocWriteCombined 4
#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaDeviceScheduleAuto 0
#define cudaDeviceScheduleSpin 1
#define cudaDeviceScheduleYield 2
#define cudaDeviceScheduleBlockingSync 4
#define cudaDeviceMapHost 8
#define cudaCpuDeviceId (-1)

/// The direction of a copy.
enum cudaMemcpyKind {
    cudaMemcpyHostToHost,
    cudaMemcpyHostToDevice,
    cudaMemcpyDeviceToHost,
    cudaMemcpyDeviceToDevice,
    cudaMemcpyDefault
};

/// Allocates GPU memory. Host code cannot read it directly, and it starts unwritten.
template <typename T> cudaError_t cudaMalloc(T **pointer, size_t bytes) asm("Cuda Malloc");

/// Allocates memory that both the host and the GPU can use.
template <typename T>
cudaError_t cudaMallocManaged(T **pointer, size_t bytes, unsigned flags = 1)
    asm("Cuda MallocManaged");

/// Allocates pinned host memory, which kernels can reach too.
template <typename T>
cudaError_t cudaMallocHost(T **pointer, size_t bytes, unsigned flags = 0) asm("Cuda MallocHost");
template <typename T>
cudaError_t cudaHostAlloc(T **pointer, size_t bytes, unsigned flags) asm("Cuda MallocHost");
template <typename T>
cudaError_t cudaHostGetDevicePointer(T **device, void *host, unsigned flags)
    asm("Cuda HostGetDevicePointer");
#define cudaHostRegisterDefault 0
#define cudaHostRegisterPortable 1
#define cudaHostRegisterMapped 2
#define cudaHostRegisterReadOnly 8

/// Pins memory that the host already has, or makes it pageable again.
cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned flags) asm("Cuda HostRegister");
cudaError_t cudaHostUnregister(void *pointer) asm("Cuda HostUnregister");

/// Allocates rows of GPU memory, each padded to `*pitch` bytes.
template <typename T>
cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
    *pitch = (width + 511) / 512 * 512;
    return cudaMalloc(pointer, *pitch * height);
}

/// Waits for the GPU, then releases memory.
cudaError_t cudaFree(void *pointer) asm("Cuda Free");
cudaError_t cudaFreeHost(void *pointer) asm("Cuda FreeHost");

/// Waits for earlier launches, then copies bytes between the host and the GPU.
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
    asm("Cuda Memcpy");
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream = 0) asm("Cuda Memcpy");
cudaError_t cudaMemcpy2D(void *to, size_t toPitch, const void *from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind) asm("Cuda Memcpy2D");
cudaError_t cudaMemcpy2DAsync(void *to, size_t toPitch, const void *from, size_t fromPitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream = 0) asm("Cuda Memcpy2D");

/// Sets every byte (not every element) of GPU memory to `value`.
cudaError_t cudaMemset(void *to, int value, size_t bytes) asm("Cuda Memset");
cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream = 0)
    asm("Cuda Memset");
cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height)
    asm("Cuda Memset2D");
cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream = 0) asm("Cuda Memset2D");

/// Copies to or from a `__device__` or `__constant__` variable, which is given by name, without
/// `&`.
template <typename T>
cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice)
    asm("Cuda MemcpyToSymbol");
template <typename T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost)
    asm("Cuda MemcpyFromSymbol");

/// The GPU address or the size of a `__device__` variable.
template <typename T>
cudaError_t cudaGetSymbolAddress(void **address, const T &symbol) asm("Cuda SymbolAddress");
template <typename T>
cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol) asm("Cuda SymbolSize");

/// Waits until the GPU has finished everything so far, and prints what kernels have buffered.
cudaError_t cudaDeviceSynchronize() asm("Cuda Synchronize");
cudaError_t cudaThreadSynchronize() asm("Cuda Synchronize");

/// Waits for the GPU, then releases all of its memory and clears its errors.
cudaError_t cudaDeviceReset() asm("Cuda DeviceReset");
cudaError_t cudaThreadExit() asm("Cuda DeviceReset");

/// There is one simulated GPU, with the number 0.
cudaError_t cudaGetDeviceCount(int *count) {
    *count = 1;
    return cudaSuccess;
}
cudaError_t cudaGetDevice(int *device) {
    *device = 0;
    return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) { return device ? __no_such_device() : cudaSuccess; }

/// The version of CUDA that Warpscope follows.
cudaError_t cudaRuntimeGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int *version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

enum cudaFuncCache {
    cudaFuncCachePreferNone,
    cudaFuncCachePreferShared,
    cudaFuncCachePreferL1,
    cudaFuncCachePreferEqual
};

enum cudaLimit {
    cudaLimitStackSize,
    cudaLimitPrintfFifoSize,
    cudaLimitMallocHeapSize,
    cudaLimitDevRuntimeSyncDepth,
    cudaLimitDevRuntimePendingLaunchCount,
    cudaLimitMaxL2FetchGranularity,
    cudaLimitPersistingL2CacheSize
};

enum cudaSharedMemConfig {
    cudaSharedMemBankSizeDefault,
    cudaSharedMemBankSizeFourByte,
    cudaSharedMemBankSizeEightByte
};

enum cudaMemoryAdvise {
    cudaMemAdviseSetReadMostly = 1,
    cudaMemAdviseUnsetReadMostly,
    cudaMemAdviseSetPreferredLocation,
    cudaMemAdviseUnsetPreferredLocation,
    cudaMemAdviseSetAccessedBy,
    cudaMemAdviseUnsetAccessedBy
};

enum cudaMemLocationType {
    cudaMemLocationTypeInvalid,
    cudaMemLocationTypeDevice,
    cudaMemLocationTypeHost
};

struct cudaMemLocation {
    cudaMemLocationType type;
    int id;
};

enum cudaComputeMode {
    cudaComputeModeDefault,
    cudaComputeModeExclusive,
    cudaComputeModeProhibited,
    cudaComputeModeExclusiveProcess
};

cudaError_t __prefetch(const void *pointer, size_t bytes, int device, cudaStream_t stream)
    asm("Cuda Prefetch");

/// Moves managed memory to the GPU or to the host in one go, which is quicker than page by page.
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device,
                                 cudaStream_t stream = 0) asm("Cuda Prefetch");
cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, cudaMemLocation where,
                                 unsigned flags, cudaStream_t stream = 0) {
    if (where.type == cudaMemLocationTypeInvalid || flags)
        return __require(false, "it needs a location, and flags of 0");
    return __prefetch(pointer, bytes,
                      where.type == cudaMemLocationTypeHost ? cudaCpuDeviceId : where.id, stream);
}

/// Sets or reads a limit. `cudaLimitMallocHeapSize` is the room for `malloc` in kernels,
/// at first 8 MB.
cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) asm("Cuda SetLimit");
cudaError_t cudaDeviceGetLimit(size_t *value, cudaLimit limit) asm("Cuda GetLimit");

cudaError_t __advise(const void *pointer, size_t bytes) asm("Cuda Advise");

/// A hint to the driver or a profiler, which changes nothing here.
cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice, int device) {
    bool has_device = advice >= cudaMemAdviseSetPreferredLocation;
    return has_device && device > 0 ? __require(false, "the only GPU has the number 0")
                                    : __advise(pointer, bytes);
}
cudaError_t cudaMemAdvise(const void *pointer, size_t bytes, cudaMemoryAdvise advice,
                          cudaMemLocation where) {
    return cudaMemAdvise(pointer, bytes, advice,
                         where.type == cudaMemLocationTypeDevice ? where.id : cudaCpuDeviceId);
}
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) { return __status(); }
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *banks) {
    *banks = cudaSharedMemBankSizeFourByte;
    return __status();
}
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig banks) {
    return __status();
}
cudaError_t cudaSetDeviceFlags(unsigned flags) {
    unsigned schedule = flags & 7;
    return __require(flags < 256 && (schedule & (schedule - 1)) == 0,
                     "these are not the flags of a device");
}
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache preference) {
    return __require((unsigned)preference <= cudaFuncCachePreferEqual,
                     "there is no such preference");
}

cudaFuncCache __cache_preference;

/// A hint to the driver or a profiler, which changes nothing here.
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
    if ((unsigned)preference <= cudaFuncCachePreferEqual) __cache_preference = preference;
    return cudaFuncSetCacheConfig(NULL, preference);
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *preference) {
    *preference = __cache_preference;
    return __status();
}
cudaError_t cudaProfilerStart() { return __status(); }
cudaError_t cudaProfilerStop() { return __status(); }

enum cudaFuncAttribute {
    cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
    cudaFuncAttributePreferredSharedMemoryCarveout
};

enum cudaSharedCarveout {
    cudaSharedmemCarveoutDefault = -1,
    cudaSharedmemCarveoutMaxL1,
    cudaSharedmemCarveoutMaxShared = 100
};

cudaError_t __allow_shared_memory(const void *kernel, int bytes) asm("Cuda AllowSharedMemory");

/// Lets a kernel use more than 48 KiB of dynamic shared memory.
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
        return __allow_shared_memory(kernel, value);
    return __require(value >= -1 && value <= 100, "a carveout is a percentage");
}

/// How many blocks of this kernel fit on one SM at a time.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads,
                                                          size_t sharedBytes) asm("Cuda Occupancy");

// The simulator knows these attributes by their numbers.
enum cudaDeviceAttr {
    cudaDevAttrMaxThreadsPerBlock = 1,
    cudaDevAttrMaxBlockDimX,
    cudaDevAttrMaxBlockDimY,
    cudaDevAttrMaxBlockDimZ,
    cudaDevAttrMaxGridDimX,
    cudaDevAttrMaxGridDimY,
    cudaDevAttrMaxGridDimZ,
    cudaDevAttrMaxSharedMemoryPerBlock,
    cudaDevAttrTotalConstantMemory,
    cudaDevAttrWarpSize,
    cudaDevAttrMaxPitch,
    cudaDevAttrMaxRegistersPerBlock,
    cudaDevAttrClockRate,
    cudaDevAttrTextureAlignment,
    cudaDevAttrGpuOverlap,
    cudaDevAttrMultiProcessorCount,
    cudaDevAttrKernelExecTimeout,
    cudaDevAttrIntegrated,
    cudaDevAttrCanMapHostMemory,
    cudaDevAttrComputeMode,
    cudaDevAttrConcurrentKernels = 31,
    cudaDevAttrEccEnabled,
    cudaDevAttrPciBusId,
    cudaDevAttrPciDeviceId,
    cudaDevAttrPciDomainId = 50,
    cudaDevAttrMemoryClockRate = 36,
    cudaDevAttrGlobalMemoryBusWidth,
    cudaDevAttrL2CacheSize,
    cudaDevAttrMaxThreadsPerMultiProcessor,
    cudaDevAttrAsyncEngineCount,
    cudaDevAttrUnifiedAddressing,
    cudaDevAttrComputeCapabilityMajor = 75,
    cudaDevAttrComputeCapabilityMinor,
    cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
    cudaDevAttrMaxRegistersPerMultiprocessor,
    cudaDevAttrManagedMemory,
    cudaDevAttrHostNativeAtomicSupported = 86,
    cudaDevAttrPageableMemoryAccess = 88,
    cudaDevAttrConcurrentManagedAccess,
    cudaDevAttrPageableMemoryAccessUsesHostPageTables = 100,
    cudaDevAttrDirectManagedMemAccessFromHost,
    cudaDevAttrCooperativeLaunch = 95,
    cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
    cudaDevAttrMaxBlocksPerMultiprocessor = 106,
    cudaDevAttrReservedSharedMemoryPerBlock = 111,
    cudaDevAttrMaxTexture1DWidth = 21,
    cudaDevAttrMaxTexture2DWidth,
    cudaDevAttrMaxTexture2DHeight,
    cudaDevAttrMaxTexture3DWidth,
    cudaDevAttrMaxTexture3DHeight,
    cudaDevAttrMaxTexture3DDepth,
    cudaDevAttrMaxTexture2DLayeredWidth,
    cudaDevAttrMaxTexture2DLayeredHeight,
    cudaDevAttrMaxTexture2DLayeredLayers,
    cudaDevAttrSurfaceAlignment,
    cudaDevAttrTccDriver = 35,
    cudaDevAttrMaxTexture1DLayeredWidth = 42,
    cudaDevAttrMaxTexture1DLayeredLayers,
    cudaDevAttrTexturePitchAlignment = 51,
    cudaDevAttrStreamPrioritiesSupported = 78,
    cudaDevAttrGlobalL1CacheSupported,
    cudaDevAttrLocalL1CacheSupported,
    cudaDevAttrIsMultiGpuBoard = 84,
    cudaDevAttrSingleToDoublePrecisionPerfRatio = 87,
    cudaDevAttrComputePreemptionSupported = 90,
    cudaDevAttrCanUseHostPointerForRegisteredMem,
    cudaDevAttrHostRegisterSupported = 99,
    cudaDevAttrMaxPersistingL2CacheSize = 108,
    cudaDevAttrMaxAccessPolicyWindowSize,
    cudaDevAttrMemoryPoolsSupported = 115,
    cudaDevAttrClusterLaunch = 120,
    __cudaDevAttrTotalMemory = 1000
};

long __attribute_of_device(cudaDeviceAttr attribute) asm("Cuda DeviceAttribute");
void __name_of_device(char *name) asm("Cuda DeviceName");
size_t __memory_in_use() asm("Cuda MemoryInUse");

// Each row has a member of `cudaDeviceProp`, and the attribute that fills it.
#define PROPERTIES(F) \
    F(size_t, totalGlobalMem, __cudaDevAttrTotalMemory) \
    F(size_t, sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock) \
    F(size_t, sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin) \
    F(size_t, sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor) \
    F(size_t, reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock) \
    F(size_t, totalConstMem, cudaDevAttrTotalConstantMemory) \
    F(size_t, memPitch, cudaDevAttrMaxPitch) \
    F(size_t, textureAlignment, cudaDevAttrTextureAlignment) \
    F(size_t, texturePitchAlignment, cudaDevAttrTexturePitchAlignment) \
    F(size_t, surfaceAlignment, cudaDevAttrSurfaceAlignment) \
    F(int, maxTexture1D, cudaDevAttrMaxTexture1DWidth) \
    F(int, tccDriver, cudaDevAttrTccDriver) \
    F(int, streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported) \
    F(int, globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported) \
    F(int, localL1CacheSupported, cudaDevAttrLocalL1CacheSupported) \
    F(int, isMultiGpuBoard, cudaDevAttrIsMultiGpuBoard) \
    F(int, computePreemptionSupported, cudaDevAttrComputePreemptionSupported) \
    F(int, canUseHostPointerForRegisteredMem, cudaDevAttrCanUseHostPointerForRegisteredMem) \
    F(int, hostRegisterSupported, cudaDevAttrHostRegisterSupported) \
    F(int, persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize) \
    F(int, accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize) \
    F(int, memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported) \
    F(int, clusterLaunch, cudaDevAttrClusterLaunch) \
    F(int, regsPerBlock, cudaDevAttrMaxRegistersPerBlock) \
    F(int, regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor) \
    F(int, warpSize, cudaDevAttrWarpSize) \
    F(int, maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock) \
    F(int, maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor) \
    F(int, maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor) \
    F(int, multiProcessorCount, cudaDevAttrMultiProcessorCount) \
    F(int, major, cudaDevAttrComputeCapabilityMajor) \
    F(int, minor, cudaDevAttrComputeCapabilityMinor) \
    F(int, clockRate, cudaDevAttrClockRate) \
    F(int, memoryClockRate, cudaDevAttrMemoryClockRate) \
    F(int, memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth) \
    F(int, l2CacheSize, cudaDevAttrL2CacheSize) \
    F(int, deviceOverlap, cudaDevAttrGpuOverlap) \
    F(int, asyncEngineCount, cudaDevAttrAsyncEngineCount) \
    F(int, concurrentKernels, cudaDevAttrConcurrentKernels) \
    F(int, kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout) \
    F(int, integrated, cudaDevAttrIntegrated) \
    F(int, ECCEnabled, cudaDevAttrEccEnabled) \
    F(int, pciBusID, cudaDevAttrPciBusId) \
    F(int, pciDeviceID, cudaDevAttrPciDeviceId) \
    F(int, pciDomainID, cudaDevAttrPciDomainId) \
    F(int, computeMode, cudaDevAttrComputeMode) \
    F(int, canMapHostMemory, cudaDevAttrCanMapHostMemory) \
    F(int, unifiedAddressing, cudaDevAttrUnifiedAddressing) \
    F(int, managedMemory, cudaDevAttrManagedMemory) \
    F(int, concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess) \
    F(int, hostNativeAtomicSupported, cudaDevAttrHostNativeAtomicSupported) \
    F(int, pageableMemoryAccess, cudaDevAttrPageableMemoryAccess) \
    F(int, pageableMemoryAccessUsesHostPageTables, \
      cudaDevAttrPageableMemoryAccessUsesHostPageTables) \
    F(int, directManagedMemAccessFromHost, cudaDevAttrDirectManagedMemAccessFromHost) \
    F(int, cooperativeLaunch, cudaDevAttrCooperativeLaunch)

#define AS_MEMBER(T, name, attribute) T name;
#define AS_QUERY(T, name, attribute) properties->name = __attribute_of_device(attribute);

struct cudaDeviceProp {
    char name[256];
    int maxThreadsDim[3], maxGridSize[3], maxTexture2D[2], maxTexture3D[3], maxTexture1DLayered[2],
        maxTexture2DLayered[3];
    PROPERTIES(AS_MEMBER)
};

template <size_t N> void __read_attributes(int (&values)[N], cudaDeviceAttr first) {
    for (int i = 0; i < N; i++) values[i] = __attribute_of_device((cudaDeviceAttr)(first + i));
}

/// Describes the simulated GPU.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device) {
    if (device) return __no_such_device();
    __name_of_device(properties->name);
    __read_attributes(properties->maxThreadsDim, cudaDevAttrMaxBlockDimX);
    __read_attributes(properties->maxGridSize, cudaDevAttrMaxGridDimX);
    __read_attributes(properties->maxTexture2D, cudaDevAttrMaxTexture2DWidth);
    __read_attributes(properties->maxTexture3D, cudaDevAttrMaxTexture3DWidth);
    __read_attributes(properties->maxTexture1DLayered, cudaDevAttrMaxTexture1DLayeredWidth);
    __read_attributes(properties->maxTexture2DLayered, cudaDevAttrMaxTexture2DLayeredWidth);
    PROPERTIES(AS_QUERY)
    return cudaSuccess;
}
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
    if (device) return __no_such_device();
    if (attribute < 1 || attribute > cudaDevAttrClusterLaunch)
        return __require(false, "there is no such attribute");
    *value = __attribute_of_device(attribute);
    return cudaSuccess;
}

/// How many bytes of GPU memory are free, and how many there are.
cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    *total = __attribute_of_device(__cudaDevAttrTotalMemory);
    *available = *total - __memory_in_use();
    return __status();
}

int __most_threads(const void *kernel) asm("Cuda MostThreads");

/// The largest block size that fills an SM best, and how many such blocks fill the GPU.
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize, const void *kernel,
                                               size_t sharedBytes = 0, int limit = 0) {
    int best = 0, most = __most_threads(kernel);
    for (int threads = limit ? min(limit, most) : most; threads > 0;
         threads = (threads - 1) / 32 * 32) {
        int blocks;
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, sharedBytes);
        if (blocks * threads > best) {
            best = blocks * threads;
            *blockSize = threads;
            *gridSize = blocks * __attribute_of_device(cudaDevAttrMultiProcessorCount);
        }
    }
    return __status();
}

#undef ERRORS
#undef AS_VALUE
#undef AS_NAME
#undef AS_TEXT
#undef PROPERTIES
#undef AS_MEMBER
#undef AS_QUERY
