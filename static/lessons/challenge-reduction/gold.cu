// Each thread adds up to 32 values, four at a load.
__global__ void sum(const int *x, int n, int *total) {
    __shared__ int part[8];
    int t = threadIdx.x, v = 0;
    for (int j = 0; j < 8; j++) {
        int i = (blockIdx.x * 8 + j) * 256 + t;
        if (i < n / 4) {
            int4 four = ((const int4 *)x)[i];
            v += four.x + four.y + four.z + four.w;
        }
    }
    if (blockIdx.x == 0 && t < n % 4)
        v += x[n - 1 - t];
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_down_sync(0xffffffff, v, gap);
    if (t % 32 == 0)
        part[t / 32] = v;
    __syncthreads();
    if (t == 0) {
        for (int warp = 1; warp < 8; warp++)
            v += part[warp];
        atomicAdd(total, v);
    }
}

void solve(const int *x, int n, int *total) {
    sum<<<(n + 8191) / 8192, 256>>>(x, n, total);
}
