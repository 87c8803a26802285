__global__ void apply(const float *a, const float *x, float *y,
                      int rows, int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int j = 0; j < cols; j++)
        sum += a[row * cols + j] * x[j];
    y[row] = sum;
}

void solve(const float *a, const float *x, float *y,
           int rows, int cols) {
    apply<<<(rows + 127) / 128, 128>>>(a, x, y, rows, cols);
}
