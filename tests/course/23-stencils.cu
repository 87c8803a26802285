// Right:
__global__ void window(float *in, float *out, int n) {
    __shared__ float cells[144];
    float *tile = cells + 8;
    int t = threadIdx.x, i = blockIdx.x * 128 + t;
    tile[t] = i < n ? in[i] : 0;
    if (t < 8) tile[t - 8] = i >= 8 ? in[i - 8] : 0;
    if (t >= 120) tile[t + 8] = i + 8 < n ? in[i + 8] : 0;
    __syncthreads();
    float sum = tile[t];
    for (int d = 1; d <= 8; d++) sum += tile[t - d] + tile[t + d];
    if (i < n) out[i] = sum;
}

// Wrong: out-of-bounds
__global__ void window(float *in, float *out, int n) {
    __shared__ float tile[8 + 128 + 8];
    int t = threadIdx.x, start = blockIdx.x * 128;
    for (int j = t; j < 8 + 128 + 8; j += 128) {
        int from = start - 8 + j;
        tile[j] =  from < n ? in[from] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int j = t; j <= t + 16; j++)
        sum += tile[j];
    if (start + t < n)
        out[start + t] = sum;
}
