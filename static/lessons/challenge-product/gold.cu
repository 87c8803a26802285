__device__ void add_scaled(float4 &sum, float u, float4 v) {
    sum.x += u * v.x;
    sum.y += u * v.y;
    sum.z += u * v.z;
    sum.w += u * v.w;
}

// A block computes 64 x 64 cells, and a thread 4 x 4.
__global__ void product(float *a, float *b, float *c,
                        int m, int n, int k) {
    __shared__ float4 as[16][17], bs[16][16];
    int x = threadIdx.x, left = blockIdx.x * 64 + x;
    int y = threadIdx.y, top = blockIdx.y * 64 + y;
    float4 sum[4] = {};
    for (int start = 0; start < k; start += 16) {
        for (int i = 0; i < 4; i++) {
            int row = top + 16 * i, col = left + 16 * i;
            bool has_a = row < m && start + x < k;
            bool has_b = col < n && start + y < k;
            (&as[x][y].x)[i] = has_a ? a[row * k + start + x] : 0;
            (&bs[y][x].x)[i] = has_b ? b[(start + y) * n + col] : 0;
        }
        __syncthreads();
        for (int i = 0; i < 16; i++) {
            float4 u = as[i][y], v = bs[i][x];
            add_scaled(sum[0], u.x, v);
            add_scaled(sum[1], u.y, v);
            add_scaled(sum[2], u.z, v);
            add_scaled(sum[3], u.w, v);
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; i++) {
        float row[4] = {sum[i].x, sum[i].y, sum[i].z, sum[i].w};
        for (int j = 0; j < 4; j++)
            if (top + 16 * i < m && left + 16 * j < n)
                c[(top + 16 * i) * n + left + 16 * j] = row[j];
    }
}

void solve(float *a, float *b, float *c, int m, int n, int k) {
    dim3 grid((n + 63) / 64, (m + 63) / 64);
    product<<<grid, dim3(16, 16)>>>(a, b, c, m, n, k);
}
