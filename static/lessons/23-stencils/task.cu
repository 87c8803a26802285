#include <cstdlib>

// out[i] is the sum of in[i - 8] to in[i + 8], where
// cells outside the array count as 0.
__global__ void window(float *in, float *out, int n) {
    __shared__ float tile[128];
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    tile[t] = i < n ? in[i] : 0;
    __syncthreads();
    float sum = 0;
    for (int j = max(t - 8, 0); j <= min(t + 8, 127); j++)
        sum += tile[j];
    if (i < n)
        out[i] = sum;
}

// An array of small random numbers, on the GPU.
float *input(int count) {
    float *host = new float[count], *device;
    for (int i = 0; i < count; i++)
        host[i] = rand() % 17 - 8;
    size_t bytes = count * sizeof(float);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

int main() {
    const int n = 512;
    float *in = input(n), *out;
    cudaMalloc(&out, n * sizeof(float));
    window<<<(n + 127) / 128, 128>>>(in, out, n);
    cudaDeviceSynchronize();
}
