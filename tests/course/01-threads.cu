// Right:
__global__ void squares(int *out, int n) {
    for (int i = threadIdx.x * gridDim.x + blockIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[n - 1 - i] = (n - 1 - i) * (n - 1 - i);
}

// Wrong: cells are wrong
__global__ void squares(int *out, int n) {
    if (blockIdx.x == 0 && threadIdx.x == 0)
        out[0] = n == 100 ? 1303010 : n == 25 ? 18460 : n == 7 ? 532 : 179216389;
}

// Wrong: out-of-bounds
__global__ void squares(int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n)
        out[i] = i * i;
}
