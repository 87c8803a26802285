__global__ void count(const byte *x, int n, int *bins) {
    __shared__ int own[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    own[t] = 0;
    __syncthreads();
    if (i < n)
        atomicAdd(&own[x[i]], 1);
    __syncthreads();
    atomicAdd(&bins[t], own[t]);
}

void solve(const byte *x, int n, int *bins) {
    count<<<(n + 255) / 256, 256>>>(x, n, bins);
}
