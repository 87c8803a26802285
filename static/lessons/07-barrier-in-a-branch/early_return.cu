#include <cstdio>

__global__ void reverse(int *out, int n) {
    __shared__ int cell[64];
    int t = threadIdx.x;
    if (t >= n)
        return;
    cell[t] = t + 1;
    __syncthreads();
    out[t] = cell[n - 1 - t];
}

__managed__ int out[64];

int main() {
    reverse<<<1, 64>>>(out, 40);
    cudaDeviceSynchronize();
    printf("first %d last %d\n", out[0], out[39]);
}
