#include <cstdio>

__global__ void work(int *done, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = gridDim.x * blockDim.x;
    for (int job = first; job < n; job += stride)
        done[job] = 1;
}

__managed__ int done[2048];

int main() {
    work<<<32, 32>>>(done, 2048);
    cudaError_t error = cudaGetLastError();
    cudaDeviceSynchronize();
    int count = 0;
    for (int job = 0; job < 2048; job++)
        count += done[job];
    printf("%d jobs done\n", count);
    printf("%s\n", cudaGetErrorString(error));
}
