#include <cstdio>
#include <cstdlib>

// Each cell becomes the mean of its two neighbours.
__global__ void smooth(float *in, float *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = (in[(i + n - 1) % n] + in[(i + 1) % n]) / 2;
}

void solve(float *x, int n, int rounds) {
    size_t bytes = n * sizeof(float);
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    for (int r = 0; r < rounds; r++) {
        cudaMemcpy(in, x, bytes, cudaMemcpyHostToDevice);
        smooth<<<(n + 255) / 256, 256>>>(in, out, n);
        cudaMemcpy(x, out, bytes, cudaMemcpyDeviceToHost);
    }
    cudaFree(in);
    cudaFree(out);
}

int main() {
    const int n = 4096;
    const int rounds = 6;
    float *x = new float[n];
    for (int i = 0; i < n; i++)
        x[i] = rand() % 100;
    solve(x, n, rounds);
    printf("%g\n", x[0]);
}
