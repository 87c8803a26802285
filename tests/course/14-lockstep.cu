// Right:
__global__ void scan(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int own = i < n ? x[i] : 0, sum = 0;
    for (int lane = 0; lane < 32; lane++)
        sum += __shfl_sync(0xffffffff, own, lane) * (lane <= threadIdx.x % 32);
    if (i < n) x[i] = sum;
}

// Wrong: cells are wrong
__global__ void scan(int *x, int n) {
    int t = threadIdx.x, lane = t % 32;
    int i = blockIdx.x * blockDim.x + t;
    int v = i < n ? x[i] : 0;
    for (int gap = 1; gap < 32; gap *= 2) {
        int left = __shfl_up_sync(0xffffffff, v, gap);
        if (lane > gap)
            v += left;
    }
    if (i < n)
        x[i] = v;
}
