__global__ void softmax(const float *x, float *y,
                        int rows, int cols) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    x += row * cols;
    float top = -INFINITY, sum = 0;
    for (int j = 0; j < cols; j++)
        top = fmaxf(top, x[j]);
    for (int j = 0; j < cols; j++)
        sum += expf(x[j] - top);
    for (int j = 0; j < cols; j++)
        y[row * cols + j] = expf(x[j] - top) / sum;
}

void solve(const float *x, float *y, int rows, int cols) {
    softmax<<<(rows + 63) / 64, 64>>>(x, y, rows, cols);
}
