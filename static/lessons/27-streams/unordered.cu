#include <cstdio>

__global__ void brighten(float *x) { x[threadIdx.x] += 1; }

int main() {
    const bool waits = false;
    float *host, *device;
    cudaMallocHost(&host, 1024);
    cudaMalloc(&device, 1024);
    for (int i = 0; i < 256; i++)
        host[i] = i;
    cudaStream_t copying, working;
    cudaStreamCreate(&copying);
    cudaStreamCreate(&working);
    cudaEvent_t copied;
    cudaEventCreate(&copied);

    cudaMemcpyAsync(device, host, 1024,
                    cudaMemcpyHostToDevice, copying);
    cudaEventRecord(copied, copying);
    if (waits)
        cudaStreamWaitEvent(working, copied);
    brighten<<<1, 256, 0, working>>>(device);
    cudaDeviceSynchronize();
}
