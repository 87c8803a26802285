__global__ void softmax(const float *x, float *y, int cols) {
    x += blockIdx.x * cols;
    y += blockIdx.x * cols;
    float top = x[0], sum = 0;
    for (int j = 1; j < cols; j++) top = fmaxf(top, x[j]);
    for (int j = threadIdx.x; j < cols; j += 32) sum += expf(x[j] - top);
    sum = warp_sum(sum);
    for (int j = threadIdx.x; j < cols; j += 32) y[j] = expf(x[j] - top) / sum;
}
