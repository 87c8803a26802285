__global__ void step(const int *in, int *out, int n, int gap) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] + (i >= gap ? in[i - gap] : 0);
}

void solve(int *x, int n) {
    int *other, blocks = (n + 255) / 256;
    cudaMalloc(&other, n * sizeof(int));
    for (int gap = 1; gap < n; gap *= 4) {
        step<<<blocks, 256>>>(x, other, n, gap);
        step<<<blocks, 256>>>(other, x, n, 2 * gap);
    }
    cudaFree(other);
}
