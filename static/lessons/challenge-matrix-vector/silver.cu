// A block takes a row.
__global__ void apply(const float *a, const float *x, float *y,
                      int rows, int cols) {
    __shared__ float part[256];
    int t = threadIdx.x, row = blockIdx.x;
    float sum = 0;
    for (int j = t; j < cols; j += 256)
        sum += a[row * cols + j] * x[j];
    part[t] = sum;
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            part[t] += part[t + gap];
    }
    if (t == 0)
        y[row] = part[0];
}

void solve(const float *a, const float *x, float *y,
           int rows, int cols) {
    apply<<<rows, 256>>>(a, x, y, rows, cols);
}
