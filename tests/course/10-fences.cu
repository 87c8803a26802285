// Right:
__device__ unsigned done;
__global__ void tally(const int *x, int n, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int found = __syncthreads_count(i < n && x[i] > 0);
    if (threadIdx.x > 0) return;
    atomicExch(&count[blockIdx.x], found);
    __threadfence();
    if (atomicInc(&done, gridDim.x) + 1 < gridDim.x) return;
    for (int b = 0, sum = 0; b < gridDim.x; b++) sum += atomicAdd(&count[b], sum);
}

// Wrong: race
__device__ int tickets;

__global__ void tally(const int *x, int n, int *count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int found = __syncthreads_count(i < n && x[i] > 0);
    if (threadIdx.x == 0) {
        count[blockIdx.x] = found;
        if (atomicAdd(&tickets, 1) == gridDim.x - 1) {
            __threadfence();
            for (int b = 1; b < gridDim.x; b++)
                count[b] += count[b - 1];
        }
    }
}
