// Right:
__global__ void product(float *__restrict__ a, float *__restrict__ b, float *__restrict__ c, int m, int n, int k) {
    int t = threadIdx.y * 16 + threadIdx.x;
    int col = blockIdx.x * 16 + t % 16, row = blockIdx.y * 16 + t / 16;
    if (row < m && col < n) {
        float sum = 0;
        for (int i = k - 1; i >= 0; i--) sum = fmaf(a[row * k + i], b[i * n + col], sum);
        c[row * n + col] = sum;
    }
}

// Wrong: global_store_sectors
__global__ void product(float *a, float *b, float *c,
                        int m, int n, int k) {
    int col = blockIdx.x * 16 + threadIdx.y;
    int row = blockIdx.y * 16 + threadIdx.x;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}
