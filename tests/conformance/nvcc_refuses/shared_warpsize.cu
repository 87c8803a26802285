#include <cstdio>
__global__ void k() {
    __shared__ int s[warpSize]; // here
    s[threadIdx.x] = 1;
    __syncthreads();
    if (!threadIdx.x) printf("%d\n", s[31]);
}
int main() {
    k<<<1, 32>>>();
    cudaDeviceSynchronize();
}
