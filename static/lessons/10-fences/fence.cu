#include <stdio.h>

__device__ int data;

__global__ void pass(int n) {
    if (blockIdx.x == 0) {
        int sum = 0;
        for (int i = 1; i <= n; i++)
            sum += i;
        data = sum;
        __threadfence();
    } else {
        __threadfence();
        printf("got %d\n", data);
    }
}

int main() {
    pass<<<2, 1>>>(100);
    cudaDeviceSynchronize();
}
