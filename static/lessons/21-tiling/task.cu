#include <cstdlib>

// c = a * b. a has m rows of k, and b has k rows of n.
__global__ void product(float *a, float *b, float *c,
                        int m, int n, int k) {
    int col = blockIdx.x * 16 + threadIdx.x;
    int row = blockIdx.y * 16 + threadIdx.y;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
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
    const int m = 48;
    const int n = 64;
    const int k = 32;
    float *a = input(m * k), *b = input(k * n), *c;
    cudaMalloc(&c, m * n * sizeof(float));
    dim3 grid((n + 15) / 16, (m + 15) / 16);
    product<<<grid, dim3(16, 16)>>>(a, b, c, m, n, k);
    cudaDeviceSynchronize();
}
