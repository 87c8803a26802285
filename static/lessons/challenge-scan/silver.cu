const int PART = 256;

__global__ void scan(int *x, int n, int *totals) {
    __shared__ int s[PART];
    int t = threadIdx.x, i = blockIdx.x * PART + t;
    s[t] = i < n ? x[i] : 0;
    for (int gap = 1; gap < PART; gap *= 2) {
        __syncthreads();
        int left = t >= gap ? s[t - gap] : 0;
        __syncthreads();
        s[t] += left;
    }
    if (i < n)
        x[i] = s[t];
    if (t == PART - 1)
        totals[blockIdx.x] = s[t];
}

__global__ void add(int *x, int n, const int *totals) {
    int i = (blockIdx.x + 1) * PART + threadIdx.x;
    if (i < n)
        x[i] += totals[blockIdx.x];
}

void solve(int *x, int n) {
    int *totals, blocks = (n + PART - 1) / PART;
    cudaMalloc(&totals, blocks * sizeof(int));
    scan<<<blocks, 256>>>(x, n, totals);
    if (blocks > 1) {
        solve(totals, blocks);
        add<<<blocks - 1, 256>>>(x, n, totals);
    }
    cudaFree(totals);
}
