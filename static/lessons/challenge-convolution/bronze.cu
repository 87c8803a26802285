__global__ void convolve(const float *in, const float *mask,
                         float *out, int w, int h) {
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 8 + threadIdx.y;
    if (x >= w || y >= h)
        return;
    float sum = 0;
    for (int i = max(y - 3, 0); i <= min(y + 3, h - 1); i++)
        for (int j = max(x - 3, 0); j <= min(x + 3, w - 1); j++)
            sum += mask[(i - y + 3) * 7 + j - x + 3] * in[i * w + j];
    out[y * w + x] = sum;
}

void solve(const float *in, const float *mask, float *out,
           int w, int h) {
    dim3 grid((w + 31) / 32, (h + 7) / 8);
    convolve<<<grid, dim3(32, 8)>>>(in, mask, out, w, h);
}
