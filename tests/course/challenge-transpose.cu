// Right:
__global__ void gather(const float *in, float *out, int w, int h) {
    for (int y = threadIdx.x; y < h; y += 128) out[blockIdx.x * h + y] = in[y * w + blockIdx.x];
}
void solve(const float *in, float *out, int w, int h) { gather<<<w, 128>>>(in, out, w, h); }

// Wrong: race
__global__ void flip(const float *in, float *out, int w, int h) {
    __shared__ float tile[32][33];
    int x = threadIdx.x, left = blockIdx.x * 32;
    int top = blockIdx.y * 32;
    for (int i = 0; i < 32; i += 4) {
        int y = threadIdx.y + i;
        if (left + x < w && top + y < h)
            tile[y][x] = in[(top + y) * w + left + x];
    }
    for (int i = 0; i < 32; i += 4) {
        int y = threadIdx.y + i;
        if (left + y < w && top + x < h)
            out[(left + y) * h + top + x] = tile[x][y];
    }
}

void solve(const float *in, float *out, int w, int h) {
    dim3 grid((w + 31) / 32, (h + 31) / 32);
    flip<<<grid, dim3(32, 4)>>>(in, out, w, h);
}
