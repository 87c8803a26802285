#include <cstdio>

__global__ void mirror(int *out) {
    __shared__ int cell[64];
    int t = threadIdx.x, sum = 0;
    for (int k = 0; k <= t / 4; k++)
        sum += 10;
    cell[t] = sum;
    out[t] = cell[63 - t];
}

__managed__ int out[64];

int main() {
    mirror<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    printf("thread 0 got %d\n", out[0]);
    printf("thread 63 got %d\n", out[63]);
}
