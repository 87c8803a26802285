// Right:
__global__ void flip(const int *in, int *out, int w, int h) {
    __shared__ int tile[32][32];
    int x = threadIdx.x, left = blockIdx.x * 32;
    int y = threadIdx.y, top = blockIdx.y * 32;
    if (left + x < w && top + y < h)
        tile[y][x ^ y] = in[(top + y) * w + left + x];
    __syncthreads();
    if (left + y < w && top + x < h)
        out[(left + y) * h + top + x] = tile[x][x ^ y];
}

// Wrong: bank_conflicts
__global__ void flip(const int *in, int *out, int w, int h) {
    __shared__ int tile[32][32];
    int x = threadIdx.x, left = blockIdx.x * 32;
    int y = threadIdx.y, top = blockIdx.y * 32;
    if (left + x < w && top + y < h)
        tile[y][x] = in[(top + y) * w + left + x];
    __syncthreads();
    if (left + y < w && top + x < h)
        out[(left + y) * h + top + x] = tile[x][y];
}
