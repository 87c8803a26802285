#include <cstdio>
#include <cuda_fp16.h>

__managed__ float in_half, in_float;

__global__ void count(int n) {
    half one = __float2half(1), small = __float2half(0);
    float wide = 0;
    for (int i = 0; i < n; i++) {
        small += one;
        wide += __half2float(one);
    }
    in_half = __half2float(small);
    in_float = wide;
}

int main() {
    count<<<1, 1>>>(3000);
    cudaDeviceSynchronize();
    printf("half %g float %g\n", in_half, in_float);
}
