// Right:
__device__ int least[128];
__global__ void first(int *x, int n) {
    if (threadIdx.x > 0) return;
    int low = 1 << 30, start = blockIdx.x * blockDim.x;
    for (int i = start; i < n && i < start + blockDim.x; i++) low = min(low, x[i]);
    least[blockIdx.x] = low;
}
__global__ void second(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, low = least[0];
    for (int b = 1; b < gridDim.x; b++) low = min(low, least[b]);
    if (i < n) x[i] -= low;
}

// Wrong: race
__device__ int lowest = 1000000;

__global__ void first(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        lowest = min(lowest, x[i]);
}

__global__ void second(int *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] -= lowest;
}
