#include <cstdlib>

__global__ void apply(const float *a, const float *x, float *y,
                      int rows, int cols) {
}

// y = a * x. cols is a multiple of 4.
void solve(const float *a, const float *x, float *y,
           int rows, int cols) {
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
    const int rows = 48;
    const int cols = 64;
    float *a = input(rows * cols), *x = input(cols), *y;
    cudaMalloc(&y, rows * sizeof(float));
    solve(a, x, y, rows, cols);
    cudaDeviceSynchronize();
}
