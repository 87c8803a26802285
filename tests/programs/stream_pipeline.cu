// Streams that are joined by events, with asynchronous copies and a host function.
#include <cstdio>
#include <vector>

__constant__ int factor;
__device__ int last;

__global__ void scale(int *data) { data[threadIdx.x] *= factor; }
__global__ void add(const int *a, const int *b, int *sum) {
    sum[threadIdx.x] = a[threadIdx.x] + b[threadIdx.x];
    if (threadIdx.x == blockDim.x - 1) last = sum[threadIdx.x];
}
void CUDART_CB note(void *sums) { ((int *)sums)[0] = -((int *)sums)[1]; }

int main() {
    const int n = 32, bytes = n * sizeof(int), three = 3;
    std::vector<cudaStream_t> streams(3);
    for (auto &stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaEvent_t ready, done[2], start, stop;
    for (cudaEvent_t *event : {&ready, &done[0], &done[1]}) cudaEventCreateWithFlags(event, cudaEventDisableTiming);
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    int *host, *device, seen = 0;
    cudaMallocHost(&host, 3 * bytes);
    cudaMalloc(&device, 3 * bytes);

    cudaEventRecord(start, streams[2]);
    cudaMemcpyToSymbolAsync(factor, &three, sizeof three, 0, cudaMemcpyHostToDevice, streams[2]);
    cudaEventRecord(ready, streams[2]);
    for (int round = 0; round < 2; round++) {
        for (int part = 0; part < 2; part++) {
            for (int i = 0; i < n; i++) host[part * n + i] = i + part + round;
            cudaMemcpyAsync(device + part * n, host + part * n, bytes, cudaMemcpyHostToDevice, streams[part]);
            cudaStreamWaitEvent(streams[part], ready);
            scale<<<1, n, 0, streams[part]>>>(device + part * n);
            cudaEventRecord(done[part], streams[part]);
            cudaStreamWaitEvent(streams[2], done[part], 0);
        }
        add<<<1, n, 0, streams[2]>>>(device, device + n, device + 2 * n);
        cudaMemcpyAsync(host + 2 * n, device + 2 * n, bytes, cudaMemcpyDeviceToHost, streams[2]);
        cudaLaunchHostFunc(streams[2], note, host + 2 * n);
        cudaMemcpyFromSymbolAsync(&seen, last, sizeof seen, 0, cudaMemcpyDeviceToHost, streams[2]);
        cudaEventRecord(stop, streams[2]);
        while (cudaEventQuery(stop) == cudaErrorNotReady) {}
        printf("%d %d %d\n", host[2 * n], host[2 * n + 5], seen);
    }
    float milliseconds = 0;
    printf("%s\n", cudaGetErrorName(cudaEventElapsedTime(&milliseconds, start, stop)));
    printf("%s\n", cudaGetErrorName(cudaEventElapsedTime(&milliseconds, ready, stop)));
    printf("%d\n", milliseconds > 0);
}
