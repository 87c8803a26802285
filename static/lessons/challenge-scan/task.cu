#include <cstdlib>

__global__ void scan(int *x, int n) {
}

// Replace x[i] by the sum of x[0] to x[i].
void solve(int *x, int n) {
}

// An array of small random numbers, on the GPU.
int *input(int count) {
    int *host = new int[count], *device;
    for (int i = 0; i < count; i++)
        host[i] = rand() % 17 - 8;
    size_t bytes = count * sizeof(int);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

int main() {
    const int n = 1024;
    int *x = input(n);
    solve(x, n);
    cudaDeviceSynchronize();
}
