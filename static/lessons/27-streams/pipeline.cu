#include <chrono>
#include <cstdio>
#include <cstring>

const int n = 1 << 20;
const int parts = 1;
const bool pinned = false;

__global__ void brighten(float4 *x) {
    x[blockIdx.x * blockDim.x + threadIdx.x].x += 1;
}

void process(float *host, float *device, cudaStream_t *s) {
    const int size = n / parts, bytes = size * sizeof(float);
    for (int p = 0; p < parts; p++) {
        float *h = host + p * size, *d = device + p * size;
        cudaMemcpyAsync(d, h, bytes, cudaMemcpyDefault, s[p]);
        brighten<<<size / 1024, 256, 0, s[p]>>>((float4 *)d);
        cudaMemcpyAsync(h, d, bytes, cudaMemcpyDefault, s[p]);
    }
    cudaDeviceSynchronize();
}

int main() {
    float *host, *device;
    if (pinned)
        cudaMallocHost(&host, n * sizeof(float));
    else
        host = new float[n];
    memset(host, 0, n * sizeof(float));
    cudaMalloc(&device, n * sizeof(float));
    cudaMemset(device, 0, n * sizeof(float));
    brighten<<<1, 1>>>((float4 *)device); // warm-up
    cudaStream_t streams[parts];
    for (int p = 0; p < parts; p++)
        cudaStreamCreate(&streams[p]);
    cudaDeviceSynchronize();

    using namespace std::chrono;
    auto start = steady_clock::now();
    process(host, device, streams);
    duration<double> taken = steady_clock::now() - start;
    printf("%.0f microseconds\n", taken.count() * 1e6);
}
