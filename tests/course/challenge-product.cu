// Right:
__global__ void rows(float *a, float *b, float *c, int n, int k) {
    float sum = 0;
    for (int i = 0; i < k; i++) sum += a[blockIdx.x * k + i] * b[i * n + threadIdx.x];
    c[blockIdx.x * n + threadIdx.x] = sum;
}
void solve(float *a, float *b, float *c, int m, int n, int k) { rows<<<m, n>>>(a, b, c, n, k); }

// Wrong: out-of-bounds
__global__ void product(float *a, float *b, float *c,
                        int m, int n, int k) {
    __shared__ float as[16][16], bs[16][16];
    int x = threadIdx.x, col = blockIdx.x * 16 + x;
    int y = threadIdx.y, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int start = 0; start < k; start += 16) {
        bool has_a = row < m && start + x < k;
        bool has_b = col < n;
        as[y][x] = has_a ? a[row * k + start + x] : 0;
        bs[y][x] = has_b ? b[(start + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < 16; i++)
            sum += as[y][i] * bs[i][x];
        __syncthreads();
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}

void solve(float *a, float *b, float *c, int m, int n, int k) {
    dim3 grid((n + 15) / 16, (m + 15) / 16);
    product<<<grid, dim3(16, 16)>>>(a, b, c, m, n, k);
}
