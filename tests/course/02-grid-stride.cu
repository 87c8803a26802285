// Right:
__global__ void triple(int *values, int n) {
    int chunks = (n + blockDim.x - 1) / blockDim.x;
    for (int chunk = blockIdx.x; chunk < chunks; chunk += gridDim.x) {
        int i = chunk * blockDim.x + threadIdx.x;
        if (i < n) values[i] += 2 * values[i];
    }
}

// Wrong: cells are wrong
__global__ void triple(int *values, int n) {
    int first = blockIdx.x * blockDim.x + threadIdx.x;
    int stride = blockDim.x;
    for (int i = first; i < n; i += stride)
        values[i] *= 3;
}
