// The part of the CUDA runtime that kernels can call, for launching other kernels.

#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)

__device__ cudaError_t __launch_error(bool clears) asm("Device LastError");
__device__ cudaError_t cudaGetLastError() { return __launch_error(true); }
__device__ cudaError_t cudaPeekAtLastError() { return __launch_error(false); }
__device__ cudaStream_t __stream_of_kernel() asm("Device CreateStream");

__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    return *stream = __stream_of_kernel(), cudaSuccess;
}

__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream) { return cudaSuccess; }

template <typename T> __device__ cudaError_t cudaMalloc(T **pointer, size_t bytes) {
    return (*pointer = (T *)malloc(bytes)) ? cudaSuccess : cudaErrorMemoryAllocation;
}

__device__ cudaError_t cudaFree(void *pointer) { return free(pointer), cudaSuccess; }

// A copy that a kernel asks for is a child launch, so it keeps its place in the stream.
template <typename Byte>
__global__ void __copy_in_stream(Byte *to, const Byte *from, size_t bytes) {
    for (size_t at = threadIdx.x; at < bytes; at += blockDim.x) to[at] = from[at];
}

__device__ cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
                                       cudaMemcpyKind kind, cudaStream_t stream = 0) {
    __copy_in_stream<<<1, 256, 0, stream>>>((char *)to, (const char *)from, bytes);
    return cudaSuccess;
}
