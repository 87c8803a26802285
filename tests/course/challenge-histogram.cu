// Right:
__global__ void count(const byte *x, int n, int *bins) {
    extern __shared__ int own[];
    if (threadIdx.x < 256) own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 1024 + threadIdx.x; i < n; i += 4096) atomicAdd(own + x[i], 1);
    __syncthreads();
    if (threadIdx.x < 256) atomicAdd(bins + threadIdx.x, own[threadIdx.x]);
}
void solve(const byte *x, int n, int *bins) { count<<<4, 1024, 1024>>>(x, n, bins); }

// Wrong: wrong
__global__ void count(const byte *x, int n, int *bins) {
    __shared__ int own[256];
    int t = threadIdx.x, first = blockIdx.x * 2048 + t;
    unsigned words[8];
    for (int j = 0; j < 8; j++) {
        int i = first + 256 * j;
        words[j] = i < n / 4 ? ((const unsigned *)x)[i] : 0;
    }
    own[t] = 0;
    __syncthreads();
    for (int j = 0; j < 8; j++)
        if (first + 256 * j < n / 4)
            for (int shift = 0; shift < 32; shift += 8)
                atomicAdd(&own[words[j] >> shift & 255], 1);
    __syncthreads();
    atomicAdd(&bins[t], own[t]);
}

void solve(const byte *x, int n, int *bins) {
    count<<<(n + 8191) / 8192, 256>>>(x, n, bins);
}
