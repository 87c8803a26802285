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
    dim3 grid((w + 15) / 16, (h + 15) / 16);
    grey<<<grid, block>>>(rgb, out, w, h);
}
