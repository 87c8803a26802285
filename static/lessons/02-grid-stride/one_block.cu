#include <cstdio>

__global__ void work(int *done) {
    done[threadIdx.x] = 1;
}

__managed__ int done[2048];

int main() {
    work<<<1, 2048>>>(done);
    cudaDeviceSynchronize();
    int count = 0;
    for (int job = 0; job < 2048; job++)
        count += done[job];
    printf("%d jobs done\n", count);
}
