__global__ void window(float *in, float *out, int n) {
    __shared__ float tile[8 + 128 + 8];
    int t = threadIdx.x, start = blockIdx.x * 128;
    for (int j = t; j < 8 + 128 + 8; j += 128) {
        int from = start - 8 + j;
        tile[j] = from >= 0 && from < n ? in[from] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int j = t; j <= t + 16; j++)
        sum += tile[j];
    if (start + t < n)
        out[start + t] = sum;
}
