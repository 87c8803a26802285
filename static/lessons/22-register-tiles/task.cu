#include <cstdlib>

// d[i][j] is the city-block distance from point i of p
// to point j of q. A row of p or q is one coordinate of
// all n points, and n is a multiple of 64.
__global__ void distances(float *p, float *q, float *d,
                          int n, int dims) {
    int j = blockIdx.x * 16 + threadIdx.x;
    int i = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int k = 0; k < dims; k++)
        sum += fabsf(p[k * n + i] - q[k * n + j]);
    d[i * n + j] = sum;
}

void solve(float *p, float *q, float *d, int n, int dims) {
    dim3 grid(n / 16, n / 16), block(16, 16);
    distances<<<grid, block>>>(p, q, d, n, dims);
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
    const int n = 128;
    const int dims = 32;
    float *p = input(dims * n), *q = input(dims * n), *d;
    cudaMalloc(&d, n * n * sizeof(float));
    solve(p, q, d, n, dims);
    cudaDeviceSynchronize();
}
