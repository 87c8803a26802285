#include <cstdio>

__global__ void mirror(int *out, int *cell) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int k = 0; k <= i / 4; k++)
        sum += 10;
    cell[i] = sum;
    __syncthreads();
    out[i] = cell[63 - i];
}

__managed__ int out[64], cell[64];

int main() {
    const int blocks = 1;
    mirror<<<blocks, 64 / blocks>>>(out, cell);
    cudaDeviceSynchronize();
    printf("thread 0 got %d\n", out[0]);
    printf("thread 63 got %d\n", out[63]);
}
