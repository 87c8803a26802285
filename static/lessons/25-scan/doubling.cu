#include <cstdio>

const int n = 16;

__global__ void scan(int *x) {
    __shared__ int s[n];
    int t = threadIdx.x;
    s[t] = x[t];
    for (int gap = 1; gap < n; gap *= 2) {
        __syncthreads();
        int left = t >= gap ? s[t - gap] : 0;
        __syncthreads();
        if (t >= gap)
            s[t] += left;
    }
    x[t] = s[t];
}

__managed__ int x[n];

int main() {
    for (int i = 0; i < n; i++)
        x[i] = i % 3 + 1;
    scan<<<1, n>>>(x);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        printf("%d ", x[i]);
}
