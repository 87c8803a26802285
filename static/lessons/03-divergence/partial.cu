#include <cstdio>

__global__ void mark(int *out) {
    int t = threadIdx.x;
    out[t] = 1;
}

__managed__ int out[1024];

int main() {
    const int threads = 33;
    mark<<<1, threads>>>(out);
    cudaDeviceSynchronize();
    int count = 0;
    for (int i = 0; i < 1024; i++)
        count += out[i];
    printf("%d threads ran\n", count);
}
