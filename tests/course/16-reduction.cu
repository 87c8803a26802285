// Right:
__global__ void product(unsigned *x, int n, unsigned *out) {
    __shared__ unsigned part[1024];
    unsigned v = 1;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) v *= x[i];
    part[threadIdx.x] = v;
    __syncthreads();
    if (threadIdx.x >= 32) return;
    for (int i = threadIdx.x + 32; i < blockDim.x; i += 32) v *= part[i];
    for (int bit = 1; bit < 32; bit *= 2) v *= __shfl_xor_sync(0xffffffff, v, bit);
    if (threadIdx.x == 31) out[blockIdx.x] = v;
}

// Wrong: `all` is 0
__global__ void product(unsigned *x, int n, unsigned *out) {
    __shared__ unsigned part[32];
    int t = threadIdx.x, step = gridDim.x * blockDim.x;
    unsigned v = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += step)
        v *= x[i];
    for (int gap = 16; gap > 0; gap /= 2)
        v *= __shfl_down_sync(0xffffffff, v, gap);
    if (t % 32 == 0)
        part[t / 32] = v;
    __syncthreads();
    if (t == 0) {
        for (int w = 1; w < blockDim.x / 32; w++)
            v *= part[w];
        out[blockIdx.x] = v;
    }
}
