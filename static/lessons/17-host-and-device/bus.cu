#include <cstdio>
#include <cstdlib>

__global__ void twice(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

int main() {
    const int n = 1 << 18;
    size_t bytes = n * sizeof(float);
    float *x = (float *)calloc(n, sizeof(float)), *d_x, ms;
    cudaMalloc(&d_x, bytes);
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    twice<<<1, 1>>>(d_x, 0); // warm-up
    cudaEventRecord(start);
    cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
    twice<<<n / 256, 256>>>(d_x, n);
    cudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&ms, start, stop);
    printf("%.0f microseconds\n", ms * 1000);
}
