// Right:
__device__ void walk(const int *next, int *end, int job) {
    int at = threadIdx.x, hops = job % 16 == 0 ? 80 : 2;
    for (int hop = 0; hop < hops; hop++)
        at = next[at];
    end[job * blockDim.x + threadIdx.x] = at + job;
}

__device__ int taken;

__global__ void work(const int *next, int *end, int jobs) {
    for (int round = 0; round * gridDim.x < jobs; round++) {
        int job = round * gridDim.x + (blockIdx.x + round) % gridDim.x;
        if (job < jobs) walk(next, end, job);
    }
}

// Wrong: cells are wrong
__device__ void walk(const int *next, int *end, int job) {
    int at = threadIdx.x, hops = job % 16 == 0 ? 80 : 2;
    for (int hop = 0; hop < hops; hop++)
        at = next[at];
    end[job * blockDim.x + threadIdx.x] = at + job;
}

__device__ int taken;

__global__ void work(const int *next, int *end, int jobs) {
    __shared__ int job;
    while (true) {
        if (threadIdx.x == 0)
            job = atomicAdd(&taken, 1);
        __syncthreads();
        if (job >= jobs - 1)
            break;
        walk(next, end, job);
        __syncthreads();
    }
}
