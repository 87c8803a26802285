// expect h100: clean
// For each call: whether a slow kernel before it has ended when the call returns.
#include <cstdio>
#include <cstdlib>
#include <cstring>
__global__ void slow(float *o) { float x = 1; for (int i = 0; i < 300000; i++) x = x * 0.999f + 1; *o = x; }
__device__ int symbol[16];
float *out;
cudaEvent_t done;
template <typename Call> void ask(const char *name, Call call) {
    slow<<<1, 1>>>(out);
    cudaEventRecord(done);
    int status = call();
    printf("%s: %d, %s\n", name, status, cudaEventQuery(done) == cudaSuccess ? "waits" : "returns");
    cudaDeviceSynchronize();
}
#define ASK(call) ask(#call, [&] { return call; })
int main() {
    const int BIG = 4 << 20;
    char *host = (char *)calloc(BIG, 1), *host2 = (char *)calloc(BIG, 1), *pinned, *pinned2, *device, *device2, *managed, *managed2, *spare, *pool;
    cudaMalloc(&out, 4);
    cudaMalloc(&device, BIG); cudaMalloc(&device2, BIG);
    cudaMallocHost(&pinned, BIG); cudaMallocHost(&pinned2, BIG);
    cudaMallocManaged(&managed, BIG); cudaMallocManaged(&managed2, BIG);
    memset(pinned, 0, BIG); memset(managed, 0, BIG); cudaMemset(device, 0, BIG);
    cudaEventCreate(&done);
    cudaStream_t blocking, apart;
    cudaStreamCreate(&blocking);
    cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking);
    cudaMemcpyToSymbol(symbol, host, 64);
    cudaMallocAsync(&pool, 64, 0);
    slow<<<1, 1>>>(out);
    cudaDeviceSynchronize();
    auto any = cudaMemcpyDefault;
    ASK(cudaMemcpy(device, host, 64, any));
    ASK(cudaMemcpy(device, host, 100000, any));
    ASK(cudaMemcpy(device, host, BIG, any));
    ASK(cudaMemcpy(device, pinned, 64, any));
    ASK(cudaMemcpy(host, device, 64, any));
    ASK(cudaMemcpy(pinned, device, 64, any));
    ASK(cudaMemcpy(device2, device, 64, any));
    ASK(cudaMemcpy(host2, host, 64, any));
    ASK(cudaMemcpy(pinned2, pinned, 64, any));
    ASK(cudaMemcpy(managed, host, 64, any));
    ASK(cudaMemcpy(host, managed, 64, any));
    ASK(cudaMemcpy(device, managed, 64, any));
    ASK(cudaMemcpy(managed, device, 64, any));
    ASK(cudaMemcpy(managed2, managed, 64, any));
    ASK(cudaMemcpy(managed, device, 64, cudaMemcpyDeviceToDevice));
    ASK(cudaMemcpy(pinned, device, 64, cudaMemcpyDeviceToDevice));
    ASK(cudaMemcpy(host, device, 0, any));
    ASK(cudaMemcpyAsync(device, host, 64, any));
    ASK(cudaMemcpyAsync(device, host, 100000, any));
    ASK(cudaMemcpyAsync(device, host, BIG, any));
    ASK(cudaMemcpyAsync(host, device, 64, any));
    ASK(cudaMemcpyAsync(pinned, device, 64, any));
    ASK(cudaMemcpyAsync(host2, host, 64, any));
    ASK(cudaMemcpyAsync(pinned2, pinned, 64, any));
    ASK(cudaMemcpyAsync(pinned, host, 64, any));
    ASK(cudaMemcpyAsync(host, pinned, 64, any));
    ASK(cudaMemcpyAsync(managed, host, 64, any));
    ASK(cudaMemcpyAsync(host, managed, 64, any));
    ASK(cudaMemcpyAsync(pinned, managed, 64, any));
    ASK(cudaMemcpyAsync(host, device, 64, any, blocking));
    ASK(cudaMemcpyAsync(host, device, 64, any, apart));
    ASK(cudaMemcpyToSymbol(symbol, host, 64));
    ASK(cudaMemcpyToSymbol(symbol, device, 64, 0, cudaMemcpyDeviceToDevice));
    ASK(cudaMemcpyFromSymbol(host, symbol, 64));
    ASK(cudaMemset(device, 0, 64));
    ASK(cudaMemset(pinned, 0, 64));
    ASK(cudaMemset(managed, 0, 64));
    ASK(cudaMemsetAsync(pinned, 0, 64));
    ASK(cudaMemsetAsync(managed, 0, 64));
    ASK(cudaMemset2D(pinned, 64, 0, 32, 2));
    ASK(cudaMalloc(&spare, 64));
    ASK(cudaFree(spare));
    ASK(cudaFree(0));
    cudaMallocHost(&spare, 64);
    ASK(cudaFreeHost(spare));
    ASK(cudaMallocManaged(&spare, 64));
    ASK(cudaFree(spare));
    ASK(cudaFreeAsync(pool, 0));
    ASK(cudaStreamSynchronize(blocking));
    ASK(cudaStreamSynchronize(apart));
    ASK(cudaStreamSynchronize(cudaStreamPerThread));
    ASK(cudaStreamSynchronize(cudaStreamLegacy));
    ASK(cudaStreamQuery(0));
    ASK(cudaStreamQuery(blocking));
    ASK(cudaStreamQuery(apart));
    ASK(cudaStreamDestroy(blocking));
}
