#include <cstdio>

// Each block, of one warp, scans its own part of x.
__global__ void scan(int *x, int *totals) {
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    int v = x[i];
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        int left = __shfl_up_sync(0xffffffff, v, gap);
        if (t >= gap)
            v += left;
    }
    x[i] = v;
    if (totals && t == blockDim.x - 1)
        totals[blockIdx.x] = v;
}

__global__ void add(int *x, const int *totals) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (blockIdx.x > 0)
        x[i] += totals[blockIdx.x - 1];
}

__managed__ int x[32], totals[4];

int main() {
    for (int i = 0; i < 32; i++)
        x[i] = 1;
    scan<<<4, 8>>>(x, totals);
    scan<<<1, 4>>>(totals, nullptr);
    add<<<4, 8>>>(x, totals);
    cudaDeviceSynchronize();
    printf("%d\n", x[31]);
}
