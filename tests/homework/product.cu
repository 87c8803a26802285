#include <cstdlib>

#define N 32

__global__ void product(float (*a)[N], float (*b)[N], float (*c)[N]) {
    int row = blockIdx.y * 16 + threadIdx.y, col = blockIdx.x * 16 + threadIdx.x;
    if (row >= N || col >= N) return;
    c[row][col] = 0;
    for (int k = 0; k < N; k++) c[row][col] += a[row][k] * b[k][col];
}

int main() {
    float a[N][N], b[N][N], c[N][N], reference[N][N] = {};
    for (int i = 0; i < N * N; i++) {
        a[i / N][i % N] = rand() / (float)RAND_MAX - 0.5f;
        b[i / N][i % N] = rand() / (float)RAND_MAX - 0.5f;
    }
    for (int i = 0; i < N; i++)
        for (int k = 0; k < N; k++)
            for (int j = 0; j < N; j++) reference[i][j] += a[i][k] * b[k][j];

    float (*d_a)[N], (*d_b)[N], (*d_c)[N];
    cudaMalloc(&d_a, sizeof a);
    cudaMalloc(&d_b, sizeof b);
    cudaMalloc(&d_c, sizeof c);
    cudaMemcpy(d_a, a, sizeof a, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, sizeof b, cudaMemcpyHostToDevice);
    product<<<dim3((N + 15) / 16, (N + 15) / 16), dim3(16, 16)>>>(d_a, d_b, d_c);
    cudaMemcpy(c, d_c, sizeof c, cudaMemcpyDeviceToHost);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}
