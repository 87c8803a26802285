// Right:
__global__ void clamp(const float *in, const float *mask, float *out, int w, int h) {
    int x = threadIdx.x, y = blockIdx.x;
    float sum = 0;
    for (int i = -3; i <= 3; i++)
        for (int j = -3; j <= 3 && (unsigned)(y + i) < h; j++)
            if ((unsigned)(x + j) < w) sum += mask[24 + 7 * i + j] * in[(y + i) * w + x + j];
    out[y * w + x] = sum;
}
void solve(const float *in, const float *mask, float *out, int w, int h) { clamp<<<h, w>>>(in, mask, out, w, h); }

// Wrong: cells are wrong
const int ROWS = 64;
__constant__ float weight[7][7];

__global__ void convolve(const float *in, float *out,
                         int w, int h) {
    __shared__ float tile[ROWS + 6][32 + 6];
    int x = threadIdx.x, left = blockIdx.x * 32;
    int y = threadIdx.y, top = blockIdx.y * ROWS;
    for (int at = y * 32 + x; at < (ROWS + 6) * 38; at += 256) {
        int row = top - 3 + at / 38, col = left - 3 + at % 38;
        bool inside = row >= 0 && row < h && col >= 0 && col < w;
        tile[at / 38][at % 38] = inside ? in[row * w + col] : 0;
    }
    __syncthreads();
    float sum[8] = {};
    for (int j = 0; j < 7; j++) {
        float column[8 + 6];
        for (int i = 0; i < 8 + 6; i++)
            column[i] = tile[8 * y + i][x + j];
        for (int r = 0; r < 8; r++)
            for (int i = 0; i < 7; i++)
                sum[r] += weight[j][i] * column[r + i];
    }
    for (int r = 0; r < 8; r++)
        if (left + x < w && top + 8 * y + r < h)
            out[(top + 8 * y + r) * w + left + x] = sum[r];
}

void solve(const float *in, const float *mask, float *out,
           int w, int h) {
    cudaMemcpyToSymbol(weight, mask, sizeof weight, 0,
                       cudaMemcpyDeviceToDevice);
    dim3 grid((w + 31) / 32, (h + ROWS - 1) / ROWS);
    convolve<<<grid, dim3(32, 8)>>>(in, out, w, h);
}
