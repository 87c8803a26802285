// Runtime: pitched copies, symbol offsets and addresses, pinned memory, streams and error state.
#include <stdio.h>
#include <cuda_runtime.h>
__constant__ short weights[4] = {1, 2, 3, 4};
__device__ int bias[2];
__global__ void weigh(char *base, size_t pitch) {
    int *row = (int *)(base + threadIdx.y * pitch);
    row[threadIdx.x] = row[threadIdx.x] * weights[threadIdx.x] + bias[1];
}
int main() {
    int host[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}}, *pinned;
    char *base;
    size_t pitch, size;
    cudaMallocPitch(&base, &pitch, sizeof host[0], 2);
    cudaMemcpy2D(base, pitch, host, 16, 16, 2, cudaMemcpyHostToDevice);
    short patch = -9;
    cudaMemcpyToSymbol(weights, &patch, 2, 4);
    void *address;
    cudaGetSymbolAddress(&address, bias);
    cudaGetSymbolSize(&size, bias);
    cudaMemset((char *)address + 4, 0x101, 1);
    cudaHostAlloc(&pinned, 16, cudaHostAllocDefault);
    cudaStream_t stream;
    cudaEvent_t done;
    cudaStreamCreate(&stream);
    cudaEventCreateWithFlags(&done, cudaEventDisableTiming);
    weigh<<<1, dim3(4, 2), 0, stream>>>(base, pitch);
    cudaMemcpyAsync(pinned, base + pitch, 16, cudaMemcpyDefault, stream);
    cudaEventRecord(done, stream);
    cudaEventSynchronize(done);
    printf("%zu %zu: %d %d %d %d\n", pitch, size, pinned[0], pinned[1], pinned[2], pinned[3]);
    float ms;
    puts(cudaGetErrorName(cudaEventElapsedTime(&ms, done, done)));
    puts(cudaGetErrorString(cudaSetDevice(99)));
    puts(cudaGetErrorName(cudaMalloc(&address, 1ull << 50)));
    printf("%d ", cudaPeekAtLastError());
    printf("%d ", cudaGetLastError());
    printf("%d\n", cudaGetLastError());
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("%d.%d %d %zu %d\n", p.major, p.minor, p.maxThreadsDim[2], p.totalConstMem, p.regsPerBlock);
    printf("%d %d\n", cudaFreeHost(pinned), cudaFree(nullptr));
}
