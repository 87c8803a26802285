__global__ void flip(const float *in, float *out, int w, int h) {
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 8 + threadIdx.y;
    if (x < w && y < h)
        out[x * h + y] = in[y * w + x];
}

void solve(const float *in, float *out, int w, int h) {
    dim3 grid((w + 31) / 32, (h + 7) / 8);
    flip<<<grid, dim3(32, 8)>>>(in, out, w, h);
}
