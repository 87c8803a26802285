// Right:
__global__ void add(const int *in, int *sums, int n) {
    __shared__ int total;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    if (i < n) atomicAdd(&total, in[i]);
    __syncthreads();
    if (threadIdx.x == 0) sums[blockIdx.x] = total;
}

// Wrong: barrier
__global__ void add(const int *in, int *sums, int n) {
    __shared__ int part[256];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    part[t] = i < n ? in[i] : 0;
    for (int gap = blockDim.x / 2; gap > 0; gap /= 2) {
        if (t < gap) {
            __syncthreads();
            part[t] += part[t + gap];
        }
    }
    if (t == 0)
        sums[blockIdx.x] = part[0];
}
