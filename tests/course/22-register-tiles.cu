// Right:
__device__ void add(float4 &sum, float p, float4 q) {
    sum = make_float4(sum.x + fabsf(p - q.x), sum.y + fabsf(p - q.y), sum.z + fabsf(p - q.z), sum.w + fabsf(p - q.w));
}
__global__ void wide(float2 *p, float4 *q, float4 *d, int n, int dims) {
    int j = blockIdx.x * 16 + threadIdx.x, i = blockIdx.y * 8 + threadIdx.y;
    float4 upper = {}, lower = {};
    for (int k = 0; k < dims; k++) {
        float2 two = p[k * n / 2 + i];
        float4 four = q[k * n / 4 + j];
        add(upper, two.x, four);
        add(lower, two.y, four);
    }
    d[2 * i * n / 4 + j] = upper;
    d[(2 * i + 1) * n / 4 + j] = lower;
}
void solve(float *p, float *q, float *d, int n, int dims) {
    wide<<<dim3(n / 64, n / 16), dim3(16, 8)>>>((float2 *)p, (float4 *)q, (float4 *)d, n, dims);
}

// Wrong: cells are wrong
__global__ void distances(float *p, float *q, float *d,
                          int n, int dims) {
    int j = blockIdx.x * 64 + threadIdx.x;
    int i = blockIdx.y * 64 + threadIdx.y;
    float sum[4][4] = {};
    for (int k = 0; k < dims; k++)
        for (int r = 0; r < 4; r++)
            for (int c = 0; c < 4; c++)
                sum[r][c] += fabsf(p[k * n + i + 16 * r] -
                                   q[k * n + j + 16 * c]);
    for (int r = 0; r < 4; r++)
        for (int c = 0; c < 4; c++)
            d[(i + 16 * r) * n + j + 16 * c] = sum[c][r];
}

void solve(float *p, float *q, float *d, int n, int dims) {
    dim3 grid(n / 64, n / 64), block(16, 16);
    distances<<<grid, block>>>(p, q, d, n, dims);
}
