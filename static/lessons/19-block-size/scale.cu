__global__ void scale(const float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = 3 * in[i];
}

int main() {
    const int n = 1 << 18;
    const int threads = 32;
    float *in, *out;
    cudaMalloc(&in, n * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemset(in, 0, n * sizeof(float));
    int blocks = (n + threads - 1) / threads;
    scale<<<blocks, threads>>>(in, out, n);
    cudaDeviceSynchronize();
}
