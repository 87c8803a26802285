// Few threads, with much to do in each.
__global__ void churn(float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = i;
    for (int r = 0; r < 64; r++)
        v = __sinf(v) + __cosf(v);
    if (i < n)
        out[i] = v;
}

int main() {
    const int n = 8192;
    const int threads = 1024;
    float *out;
    cudaMalloc(&out, n * sizeof(float));
    int blocks = (n + threads - 1) / threads;
    churn<<<blocks, threads>>>(out, n);
    cudaDeviceSynchronize();
}
