// Rarer calls of the CUDA runtime.

// There is one GPU, which is not its own peer.
cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
    if (device || peer) return __no_such_device();
    *can = 0;
    return __status();
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags) { return __no_such_device(); }
cudaError_t cudaDeviceDisablePeerAccess(int peer) { return __no_such_device(); }

cudaError_t cudaMemcpyPeer(void *to, int toDevice, const void *from, int fromDevice, size_t bytes) {
    return toDevice || fromDevice ? __no_such_device()
                                  : cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int toDevice, const void *from, int fromDevice,
                                size_t bytes, cudaStream_t stream = 0) {
    return toDevice || fromDevice
               ? __no_such_device()
               : cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream = 0,
                                     unsigned flags = 0) {
    return cudaEventRecord(event, stream);
}

cudaError_t cudaChooseDevice(int *device, const cudaDeviceProp *wanted) {
    return cudaGetDevice(device);
}

enum cudaMemoryType {
    cudaMemoryTypeUnregistered,
    cudaMemoryTypeHost,
    cudaMemoryTypeDevice,
    cudaMemoryTypeManaged
};

struct cudaPointerAttributes {
    cudaMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
};

cudaMemoryType __memory_type(const void *pointer) asm("Cuda MemoryType");

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
    cudaMemoryType type = __memory_type(pointer);
    bool is_known = type != cudaMemoryTypeUnregistered;
    *attributes = {type, is_known ? 0 : -2, is_known ? (void *)pointer : NULL,
                   type == cudaMemoryTypeDevice ? NULL : (void *)pointer};
    return __status();
}

struct cudaFuncAttributes {
    size_t sharedSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion;
};

int __registers_of(const void *kernel) asm("Cuda KernelRegisters");
int __shared_bytes_of(const void *kernel) asm("Cuda KernelSharedBytes");

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    int version = 10 * __attribute_of_device(cudaDevAttrComputeCapabilityMajor) +
                  __attribute_of_device(cudaDevAttrComputeCapabilityMinor);
    *attributes = {(size_t)__shared_bytes_of(kernel), __most_threads(kernel),
                   __registers_of(kernel), version, version};
    return __status();
}

// A program can ask for data to stay in the L2 cache, which changes nothing here.
enum cudaAccessProperty {
    cudaAccessPropertyNormal,
    cudaAccessPropertyStreaming,
    cudaAccessPropertyPersisting
};

struct cudaAccessPolicyWindow {
    void *base_ptr;
    size_t num_bytes;
    float hitRatio;
    cudaAccessProperty hitProp, missProp;
};

enum cudaStreamAttrID { cudaStreamAttributeAccessPolicyWindow = 1 };
union cudaStreamAttrValue { cudaAccessPolicyWindow accessPolicyWindow; };

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value) {
    return __status();
}

cudaError_t cudaCtxResetPersistingL2Cache() { return __status(); }

// The pool behind `cudaMallocAsync`, which holds no memory back here.
typedef struct CUmemPoolHandle_st *cudaMemPool_t;
enum cudaMemPoolAttr { cudaMemPoolAttrReleaseThreshold = 4 };
uint64_t __release_threshold;

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device) {
    *pool = (cudaMemPool_t)1;
    return cudaSetDevice(device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device) {
    return cudaDeviceGetDefaultMemPool(pool, device);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
    __release_threshold = *(uint64_t *)value;
    return __status();
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void *value) {
    *(uint64_t *)value = __release_threshold;
    return __status();
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) { return __status(); }

template <typename T>
cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
    return cudaMallocAsync(pointer, bytes, stream);
}
