#include <cstdio>
#include <cstdlib>

__global__ void sum(const int *x, int n, int *total) {
}

// Leave the sum of x in *total, which starts at 0.
void solve(const int *x, int n, int *total) {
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
    const int n = 4096;
    int *x = input(n), *total, result;
    cudaMalloc(&total, sizeof(int));
    cudaMemset(total, 0, sizeof(int));
    solve(x, n, total);
    cudaMemcpy(&result, total, sizeof(int), cudaMemcpyDefault);
    printf("%d\n", result);
}
