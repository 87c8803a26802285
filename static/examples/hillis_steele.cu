// Each round adds the value from twice as far to the
// left. Click a cell to see which inputs made it.
#include <cstdio>
#define N 16

__global__ void scan(const int *in, int *out) {
    __shared__ int s[N];
    int t = threadIdx.x;
    s[t] = in[t];
    __syncthreads();
    for (int gap = 1; gap < N; gap *= 2) {
        int left = t >= gap ? s[t - gap] : 0;
        __syncthreads();
        if (t >= gap) s[t] += left;
        __syncthreads();
    }
    out[t] = s[t];
}

__managed__ int in[N] = {3, 1, 7, 0, 4, 1, 6, 3, 2, 5, 1, 1, 0, 4, 2, 2}, out[N];

int main() {
    scan<<<1, N>>>(in, out);
    cudaDeviceSynchronize();
    printf("done %d\n", out[N - 1]);
}
