__global__ void layer(half *a, half *b, float *c,
                      int n, int k) {
    int top = blockIdx.y * 16, left = blockIdx.x * 16;
    fragment<matrix_a, 16, 16, 16, half, row_major> fa;
    fragment<matrix_b, 16, 16, 16, half, row_major> fb;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0.0f);
    for (int i = 0; i < k; i += 16) {
        load_matrix_sync(fa, a + top * k + i, k);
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
