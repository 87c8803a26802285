#include <cstdio>
#include <cstdlib>
#include <cstring>

// Each thread brightens four values. n counts those fours.
__global__ void brighten(float4 *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float4 v = x[i];
        x[i] = make_float4(v.x + 1, v.y + 1, v.z + 1, v.w + 1);
    }
}

// host is pinned, and s has four streams.
void solve(float4 *host, float4 *device, int n,
           cudaStream_t *s) {
    size_t bytes = n * sizeof(float4);
    cudaMemcpy(device, host, bytes, cudaMemcpyDefault);
    brighten<<<(n + 255) / 256, 256>>>(device, n);
    cudaMemcpy(host, device, bytes, cudaMemcpyDefault);
}

int main() {
    const int n = 1 << 18;
    float4 *host, *device;
    cudaMallocHost(&host, n * sizeof(float4));
    cudaMalloc(&device, n * sizeof(float4));
    memset(host, 0, n * sizeof(float4));
    for (int i = 0; i < n; i += 1 + n / 1000)
        host[i].y = rand() % 100;
    cudaStream_t s[4];
    for (int i = 0; i < 4; i++)
        cudaStreamCreate(&s[i]);
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    brighten<<<1, 1>>>(device, 0); // warm-up
    cudaEventRecord(start);
    solve(host, device, n, s);
    cudaEventRecord(stop);
    cudaDeviceSynchronize();
    float ms;
    cudaEventElapsedTime(&ms, start, stop);
    printf("%.0f microseconds\n", ms * 1000);
}
