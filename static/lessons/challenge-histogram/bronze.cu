__global__ void count(const byte *x, int n, int *bins) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[x[i]], 1);
}

void solve(const byte *x, int n, int *bins) {
    count<<<(n + 255) / 256, 256>>>(x, n, bins);
}
