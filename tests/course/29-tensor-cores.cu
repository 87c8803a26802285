// Right:
__global__ void tiles(half *a, half *b, float *c, int n, int k) {
    __shared__ __align__(32) float tile[256];
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, row_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int i = k - 16; i >= 0; i -= 16) {
        load_matrix_sync(left, a + blockIdx.x * 16 * k + i, k);
        load_matrix_sync(right, b + i * n + blockIdx.y * 16, n);
        mma_sync(sum, left, right, sum);
    }
    store_matrix_sync(tile, sum, 16, mem_row_major);
    __syncwarp();
    for (int i = threadIdx.x; i < 256; i += 32)
        c[(blockIdx.x * 16 + i / 16) * n + blockIdx.y * 16 + i % 16] = fmaxf(tile[i], 0);
}
void solve(half *a, half *b, float *c, int m, int n, int k) { tiles<<<dim3(m / 16, n / 16), 32>>>(a, b, c, n, k); }

// Wrong: cells are wrong
__global__ void layer(half *a, half *b, float *c,
                      int n, int k) {
    int top = blockIdx.y * 16, left = blockIdx.x * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> fa;
    fragment<matrix_b, 16, 16, 16, half, row_major> fb;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int i = 0; i < k; i += 16) {
        load_matrix_sync(fa, a + top * k + i, n);
        load_matrix_sync(fb, b + i * n + left, n);
        mma_sync(sum, fa, fb, sum);
    }
    for (int i = 0; i < sum.num_elements; i++)
        sum.x[i] = fmaxf(sum.x[i], 0);
    c += top * n + left;
    store_matrix_sync(c, sum, n, mem_row_major);
}

void solve(half *a, half *b, float *c, int m, int n, int k) {
    layer<<<dim3(n / 16, m / 16), 32>>>(a, b, c, n, k);
}
