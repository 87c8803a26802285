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
            d[(i + 16 * r) * n + j + 16 * c] = sum[r][c];
}

void solve(float *p, float *q, float *d, int n, int dims) {
    dim3 grid(n / 64, n / 64), block(16, 16);
    distances<<<grid, block>>>(p, q, d, n, dims);
}
