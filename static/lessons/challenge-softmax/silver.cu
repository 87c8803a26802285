// A block takes a row, and a thread one value.
__global__ void softmax(const float *x, float *y, int cols) {
    __shared__ float top[256], sum[256];
    int t = threadIdx.x, i = blockIdx.x * cols + t;
    float v = t < cols ? x[i] : -INFINITY;
    top[t] = v;
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            top[t] = fmaxf(top[t], top[t + gap]);
    }
    __syncthreads();
    sum[t] = v = expf(v - top[0]);
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            sum[t] += sum[t + gap];
    }
    __syncthreads();
    if (t < cols)
        y[i] = v / sum[0];
}

void solve(const float *x, float *y, int rows, int cols) {
    softmax<<<rows, 256>>>(x, y, cols);
}
