// Registered memory, what a pointer is, and the settings and properties that books print.
#include <cstdio>
#include <cstdlib>
#include <nvtx3/nvToolsExt.h>

__global__ void __launch_bounds__(256) twice(int *v) {
    __shared__ int tile[64];
    tile[threadIdx.x] = v[threadIdx.x];
    __syncthreads();
    v[threadIdx.x] = 2 * tile[63 - threadIdx.x];
}
void describe(const void *pointer) {
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, pointer);
    printf("type %d on %d, %d %d\n", attributes.type, attributes.device, !!attributes.devicePointer, !!attributes.hostPointer);
}

int main() {
    printf("%d\n", nvtxRangePushA("all"));
    int *own = (int *)aligned_alloc(4096, 4096), *mapped, *device, *managed;
    for (int i = 0; i < 64; i++) own[i] = i;
    describe(own);
    cudaHostRegister(own, 4096, cudaHostRegisterMapped);
    describe(own);
    cudaHostGetDevicePointer(&mapped, own, 0);
    twice<<<1, 64>>>(mapped);
    cudaDeviceSynchronize();
    printf("%d %d\n", own[0], cudaHostUnregister(own));
    describe(own);
    free(own);
    cudaMalloc(&device, 8);
    cudaMallocManaged(&managed, 8);
    describe(device + 1);
    describe(managed);

    cudaFuncAttributes kernel;
    cudaFuncGetAttributes(&kernel, twice);
    printf("%zu %d %d\n", kernel.sharedSizeBytes, kernel.maxThreadsPerBlock, kernel.binaryVersion);
    cudaSharedMemConfig banks;
    cudaFuncCache cache;
    cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte);
    cudaDeviceGetSharedMemConfig(&banks);
    cudaDeviceSetCacheConfig(cudaFuncCachePreferShared);
    cudaDeviceGetCacheConfig(&cache);
    int can;
    cudaDeviceCanAccessPeer(&can, 0, 0);
    printf("%d %d %d\n", banks, cache, can);
    size_t pending, granularity;
    cudaDeviceGetLimit(&pending, cudaLimitDevRuntimePendingLaunchCount);
    cudaDeviceGetLimit(&granularity, cudaLimitMaxL2FetchGranularity);
    printf("%zu %zu\n", pending, granularity);
    cudaDeviceProp p;
    cudaGetDeviceProperties(&p, 0);
    printf("%d %d %d %d %d\n", p.maxTexture1D, p.maxTexture2D[0], p.maxTexture2D[1], p.maxTexture3D[0], p.maxTexture3D[2]);
    printf("%d %d %d %d\n", p.maxTexture1DLayered[0], p.maxTexture1DLayered[1], p.maxTexture2DLayered[1], p.maxTexture2DLayered[2]);
    printf("%zu %zu %d %d\n", p.texturePitchAlignment, p.surfaceAlignment, p.persistingL2CacheMaxSize, p.accessPolicyMaxWindowSize);
    printf("%d%d%d%d", p.streamPrioritiesSupported, p.globalL1CacheSupported, p.localL1CacheSupported, p.isMultiGpuBoard);
    printf("%d%d%d%d\n", p.computePreemptionSupported, p.canUseHostPointerForRegisteredMem, p.hostRegisterSupported, p.memoryPoolsSupported);
    printf("%d\n", nvtxRangePop());
}
