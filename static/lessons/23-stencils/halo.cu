const int R = 1;

__global__ void blur(const float *in, float *out, int w) {
    __shared__ float tile[8 + 2 * R][32 + 2 * R];
    int x = threadIdx.x, left = blockIdx.x * 32;
    int y = threadIdx.y, top = blockIdx.y * 8;
    in += top * (w + 2 * R) + left;
    for (int i = y; i < 8 + 2 * R; i += 8)
        for (int j = x; j < 32 + 2 * R; j += 32)
            tile[i][j] = in[i * (w + 2 * R) + j];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i <= 2 * R; i++)
        for (int j = 0; j <= 2 * R; j++)
            sum += tile[y + i][x + j];
    out[(top + y) * w + left + x] = sum;
}

int main() {
    const int w = 64;
    const int h = 64;
    size_t bytes = (w + 2 * R) * (h + 2 * R) * sizeof(float);
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, w * h * sizeof(float));
    cudaMemset(in, 0, bytes);
    blur<<<dim3(w / 32, h / 8), dim3(32, 8)>>>(in, out, w);
    cudaDeviceSynchronize();
}
