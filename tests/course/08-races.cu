// Right:
__managed__ int in[1024], out[1024], count;
__global__ void keep(int *in, int *out, int *count, int n) {
    __shared__ int kept, start;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool stays = i < n && in[i] % 3 == 0;
    if (threadIdx.x == 0) kept = 0;
    __syncthreads();
    int slot = atomicAdd(&kept, stays);
    __syncthreads();
    if (threadIdx.x == 0) start = atomicAdd(count, kept);
    __syncthreads();
    if (stays) out[start + slot] = in[i];
}

// Wrong: race
__global__ void keep(int *in, int *out, int *count, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] % 3 == 0) {
        int slot = *count;
        atomicAdd(count, 1);
        out[slot] = in[i];
    }
}

__managed__ int in[1024], out[1024], count;
