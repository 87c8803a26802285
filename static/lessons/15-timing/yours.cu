__global__ void churn(unsigned *out, int rounds) {
    unsigned v = threadIdx.x;
    for (int i = 0; i < rounds; i++)
        v = v * v + 12345;
    out[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

int main() {
    const int blocks = 16;
    const int rounds = 200;
    unsigned *out;
    cudaMalloc(&out, blocks * 256 * sizeof(unsigned));
    churn<<<blocks, 256>>>(out, rounds);
    churn<<<blocks, 256>>>(out, 2 * rounds);
    cudaDeviceSynchronize();
}
