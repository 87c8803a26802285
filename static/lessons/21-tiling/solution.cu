// c = a * b. a has m rows of k, and b has k rows of n.
__global__ void product(float *a, float *b, float *c,
                        int m, int n, int k) {
    __shared__ float as[16][16], bs[16][16];
    int x = threadIdx.x, col = blockIdx.x * 16 + x;
    int y = threadIdx.y, row = blockIdx.y * 16 + y;
    float sum = 0;
    for (int start = 0; start < k; start += 16) {
        bool has_a = row < m && start + x < k;
        bool has_b = col < n && start + y < k;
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
