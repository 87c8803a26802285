// Right:
__global__ void row(int *rgb, int *out, int w) {
    for (int x = threadIdx.x; x < w; x += 32) {
        int3 p = ((int3 *)rgb)[blockIdx.x * w + x];
        out[(blockIdx.x + 1) * w - 1 - x] = (p.x + p.y + p.z) / 3;
    }
}
void solve(int *rgb, int *out, int w, int h) { row<<<h, 32>>>(rgb, out, w); }

// Wrong: No thread wrote it
__global__ void grey(int *rgb, int *out, int w, int h) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < w && y < h) {
        int *p = rgb + 3 * (y * w + w - 1 - x);
        out[y * w + x] = (p[0] + p[1] + p[2]) / 3;
    }
}

void solve(int *rgb, int *out, int w, int h) {
    dim3 block(16, 16);
    dim3 grid((w + 15) / 16, h / 16);
    grey<<<grid, block>>>(rgb, out, w, h);
}
