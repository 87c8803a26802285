#include <cstdio>

const int n = 16;

__global__ void scan(int *x) {
    __shared__ int s[n];
    int t = threadIdx.x;
    s[t] = x[t];
    for (int gap = 1; gap < n; gap *= 2) { // up
        __syncthreads();
        int i = 2 * gap * (t + 1) - 1;
        if (i < n)
            s[i] += s[i - gap];
    }
    for (int gap = n / 4; gap > 0; gap /= 2) { // down
        __syncthreads();
        int i = 2 * gap * (t + 1) - 1;
        if (i + gap < n)
            s[i + gap] += s[i];
    }
    __syncthreads();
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
