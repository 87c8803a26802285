// Right:
__global__ void dot(const float *a, const float *x, float *y, int cols) {
    float sum = 0;
    for (int j = threadIdx.x; j < cols; j += 32) sum += a[blockIdx.x * cols + j] * x[j];
    atomicAdd(y + blockIdx.x, sum);
}
void solve(const float *a, const float *x, float *y, int rows, int cols) {
    cudaMemset(y, 0, rows * sizeof(float));
    dot<<<rows, 32>>>(a, x, y, cols);
}

// Wrong: cells are wrong
// A block takes a row.
__global__ void apply(const float *a, const float *x, float *y,
                      int rows, int cols) {
    __shared__ float part[64];
    int t = threadIdx.x, row = blockIdx.x;
    float sum = 0;
    for (int j = t; j < cols; j += 64)
        sum += a[row * cols + j] * x[j];
    part[t] = sum;
    for (int gap = 16; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            part[t] += part[t + gap];
    }
    if (t == 0)
        y[row] = part[0];
}

void solve(const float *a, const float *x, float *y,
           int rows, int cols) {
    apply<<<rows, 64>>>(a, x, y, rows, cols);
}
