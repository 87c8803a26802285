#include <cstdlib>

__global__ void pull(const float4 *probes, const float4 *stars,
                     float4 *out, int n, int m) {
}

// out[i] is the pull of all m stars on probe i of n.
// A star's w is its mass, and out[i].w is 0.
void solve(const float4 *probes, const float4 *stars,
           float4 *out, int n, int m) {
}

// An array of small random numbers, on the GPU.
float *input(int count) {
    float *host = new float[count], *device;
    for (int i = 0; i < count; i++)
        host[i] = rand() % 1000 / 100.0f;
    size_t bytes = count * sizeof(float);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

int main() {
    const int n = 64;
    const int m = 32;
    float4 *probes = (float4 *)input(4 * n), *out;
    float4 *stars = (float4 *)input(4 * m);
    cudaMalloc(&out, n * sizeof(float4));
    solve(probes, stars, out, n, m);
    cudaDeviceSynchronize();
}
