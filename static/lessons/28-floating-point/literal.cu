__global__ void in_double(float *out) {
    float v = threadIdx.x;
    for (int r = 0; r < 64; r++)
        v = v * 0.9 + 0.1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

__global__ void in_float(float *out) {
    float v = threadIdx.x;
    for (int r = 0; r < 64; r++)
        v = v * 0.9f + 0.1f;
    out[blockIdx.x * blockDim.x + threadIdx.x] = v;
}

int main() {
    const int blocks = 32;
    float *out;
    cudaMalloc(&out, blocks * 256 * sizeof(float));
    in_double<<<blocks, 256>>>(out);
    in_float<<<blocks, 256>>>(out);
    cudaDeviceSynchronize();
}
