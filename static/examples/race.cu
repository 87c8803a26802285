// The other warp may not have doubled its cells yet.
// Try "Prove it", then add __syncthreads() on line 10.
#include <cstdio>
__global__ void swap(int *out) {
    __shared__ int cell[64];
    int t = threadIdx.x;
    cell[t] = t;
    __syncthreads();
    cell[t] *= 2;

    out[t] = cell[63 - t];
}

__managed__ int out[64];

int main() {
    swap<<<1, 64>>>(out);
    cudaDeviceSynchronize();
    printf("%d and %d\n", out[0], out[62]);
}
