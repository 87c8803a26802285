const int work = 1;

// Each element gets `work` multiply-adds.
__global__ void apply(const float4 *in, float4 *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 v = in[i];
    for (int r = 0; r < work; r++) {
        v.x = v.x * v.x + 0.1f;
        v.y = v.y * v.y + 0.1f;
        v.z = v.z * v.z + 0.1f;
        v.w = v.w * v.w + 0.1f;
    }
    out[i] = v;
}

int main() {
    const int n = 1 << 16;
    float4 *in, *out;
    cudaMalloc(&in, n * sizeof(float4));
    cudaMalloc(&out, n * sizeof(float4));
    cudaMemset(in, 0, n * sizeof(float4));
    apply<<<n / 256, 256>>>(in, out);
    cudaDeviceSynchronize();
}
