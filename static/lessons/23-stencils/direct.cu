const int R = 1;

// in has a border of R cells all round.
__global__ void blur(const float *in, float *out, int w) {
    int x = blockIdx.x * 32 + threadIdx.x;
    int y = blockIdx.y * 8 + threadIdx.y;
    float sum = 0;
    for (int i = 0; i <= 2 * R; i++)
        for (int j = 0; j <= 2 * R; j++)
            sum += in[(y + i) * (w + 2 * R) + x + j];
    out[y * w + x] = sum;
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
