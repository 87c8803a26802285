#include <cstdlib>

__global__ void softmax(const float *x, float *y, int cols) {
}

// y is the softmax of each row of x. A row has at most
// 256 values, and those may be large.
void solve(const float *x, float *y, int rows, int cols) {
}

// An array of random numbers, on the GPU.
float *input(int count) {
    float *host = new float[count], *device;
    for (int i = 0; i < count; i++)
        host[i] = 95 + rand() % 64 / 8.0f;
    size_t bytes = count * sizeof(float);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

int main() {
    const int rows = 32;
    const int cols = 64;
    float *x = input(rows * cols), *y;
    cudaMalloc(&y, rows * cols * sizeof(float));
    solve(x, y, rows, cols);
    cudaDeviceSynchronize();
}
