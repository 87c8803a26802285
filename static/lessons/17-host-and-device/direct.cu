#include <cstdio>
#include <cstdlib>

__global__ void twice(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

int main() {
    const int n = 64;
    float *x = (float *)malloc(n * sizeof(float));
    for (int i = 0; i < n; i++)
        x[i] = i;
    twice<<<1, n>>>(x, n);
    cudaDeviceSynchronize();
    printf("%g\n", x[21]);
}
