#include <cstdlib>

typedef unsigned char byte;

__global__ void count(const byte *x, int n, int *bins) {
}

// Count how often each of the 256 values occurs in x.
// The bins start at 0.
void solve(const byte *x, int n, int *bins) {
}

int main() {
    const int n = 4096;
    byte *host = new byte[n], *x;
    for (int i = 0; i < n; i++)
        host[i] = rand() % 129 + rand() % 128;
    int *bins;
    cudaMalloc(&x, n);
    cudaMalloc(&bins, 256 * sizeof(int));
    cudaMemcpy(x, host, n, cudaMemcpyHostToDevice);
    cudaMemset(bins, 0, 256 * sizeof(int));
    solve(x, n, bins);
    cudaDeviceSynchronize();
}
