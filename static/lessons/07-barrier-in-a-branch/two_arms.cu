#include <cstdio>

__global__ void swap(int *out) {
    __shared__ int cell[64];
    int t = threadIdx.x;
    if (t % 2 == 0) {
        cell[t] = 100;
        __syncthreads();
        out[t] = cell[t + 1];
    } else {
        cell[t] = 200;
        __syncthreads();
        out[t] = cell[t - 1];
    }
}

__managed__ int out[64];

int main() {
    swap<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    printf("%d and %d\n", out[0], out[1]);
}
