const int taps = 32;
__constant__ float weight[taps];

// With a skew of 1, each lane starts at another weight.
__global__ void filter(float *in, float *out, int skew) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < taps; k++) {
        int tap = (k + skew * threadIdx.x) % taps;
        sum += weight[tap] * in[i + tap];
    }
    out[i] = sum;
}

int main() {
    const int n = 8192;
    float host[taps] = {0.25f, 0.5f, 0.25f}, *in, *out;
    cudaMemcpyToSymbol(weight, host, sizeof host);
    cudaMalloc(&in, (n + taps) * sizeof(float));
    cudaMalloc(&out, n * sizeof(float));
    cudaMemset(in, 0, (n + taps) * sizeof(float));
    filter<<<n / 256, 256>>>(in, out, 0);
    filter<<<n / 256, 256>>>(in, out, 1);
    cudaDeviceSynchronize();
}
