// Streams, events, and launches that are made by a call.

#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

/// Makes a stream. Its work runs in order, but in no order with that of other streams.
cudaError_t cudaStreamCreate(cudaStream_t *stream) asm("Cuda StreamCreate");
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
    asm("Cuda StreamCreate");
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
    asm("Cuda StreamCreate");
cudaError_t cudaStreamDestroy(cudaStream_t stream) asm("Cuda StreamDestroy");
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    *least = 0;
    *greatest = -5;
    return __status();
}

/// Waits until one stream has finished, or has reached an event. Other streams may still be busy.
cudaError_t cudaStreamSynchronize(cudaStream_t stream) asm("Cuda StreamSynchronize");
cudaError_t cudaEventSynchronize(cudaEvent_t event) asm("Cuda EventSynchronize");

/// Asks whether work has finished. If not, the answer is `cudaErrorNotReady`.
cudaError_t cudaStreamQuery(cudaStream_t stream) asm("Cuda StreamQuery");
cudaError_t cudaEventQuery(cudaEvent_t event) asm("Cuda EventQuery");

/// Holds a stream's later work back until an event is reached. The host does not wait.
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags = 0)
    asm("Cuda StreamWaitEvent");

/// Calls a host function after a stream's work so far. Here the host waits for that.
cudaError_t cudaStreamAddCallback(cudaStream_t stream,
                                  void (*function)(cudaStream_t, cudaError_t, void *), void *data,
                                  unsigned flags) {
    function(stream, cudaStreamSynchronize(stream), data);
    return __status();
}
typedef void (*cudaHostFn_t)(void *data);
typedef void (*cudaStreamCallback_t)(cudaStream_t stream, cudaError_t status, void *data);

// While a stream is being captured, `graphs.cuh` takes its host functions.
bool (*__capture_host_function)(cudaStream_t, cudaHostFn_t, void *);

/// Calls a host function after a stream's work so far. Here the host waits for that.
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data) {
    if (__capture_host_function && __capture_host_function(stream, function, data))
        return __status();
    if (!cudaStreamSynchronize(stream)) function(data);
    return __status();
}

/// Allocates or releases GPU memory for a stream.
template <typename T>
cudaError_t cudaMallocAsync(T **pointer, size_t bytes, cudaStream_t stream) asm("Cuda MallocAsync");
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) asm("Cuda FreeAsync");

/// Copies to or from a `__device__` or `__constant__` variable in a stream.
template <typename T>
cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = 0) asm("Cuda MemcpyToSymbol");
template <typename T>
cudaError_t cudaMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = 0) asm("Cuda MemcpyFromSymbol");

#define cudaMemAttachSingle 4

/// Ties managed memory to one stream, which changes nothing here.
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t bytes = 0,
                                     unsigned flags = cudaMemAttachSingle) {
    return __advise(pointer, bytes ? bytes : 1);
}

/// Makes an event, which marks a point in a stream's work.
cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags = 0) asm("Cuda EventCreate");
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) asm("Cuda EventCreate");
cudaError_t cudaEventDestroy(cudaEvent_t event) asm("Cuda EventDestroy");

/// Notes the time at which the stream finishes everything before this call.
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0) asm("Cuda EventRecord");

/// The modelled time between two recorded events.
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
    asm("Cuda EventElapsedTime");

cudaError_t __launch(const void *kernel, void **arguments, bool cooperative, dim3 grid, dim3 block,
                     size_t sharedBytes, cudaStream_t stream) asm("CudaLaunch");

/// Launches a kernel, given the address of each argument.
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t sharedBytes = 0, cudaStream_t stream = 0) {
    return __launch(kernel, arguments, false, grid, block, sharedBytes, stream);
}

/// Launches a kernel that may call `grid.sync()`. All of its blocks must fit on the GPU at once.
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t sharedBytes = 0, cudaStream_t stream = 0) {
    return __launch(kernel, arguments, true, grid, block, sharedBytes, stream);
}

// Makes the next launch take the time of a library's work, estimated from the least that it must
// move and multiply.
void __library_work(size_t bytes, size_t multiply_adds = 0, size_t number_bytes = 4)
    asm("Cuda LibraryWork");
