// Each block walks along a band of A and a band of B,
// one tile at a time. Pick another block to see its own.
#include <cstdio>
#define N 48
#define TILE 8

__global__ void tiled(const float *A, const float *B, float *C) {
    __shared__ float As[TILE][TILE], Bs[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * TILE + y, col = blockIdx.x * TILE + x;
    float sum = 0;
    for (int t = 0; t < N / TILE; t++) {
        As[y][x] = A[row * N + t * TILE + x];
        Bs[y][x] = B[(t * TILE + y) * N + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += As[y][k] * Bs[k][x];
        __syncthreads();
    }
    C[row * N + col] = sum;
}

int main() {
    float *A, *B, *C;
    cudaMallocManaged(&A, N * N * sizeof(float));
    cudaMallocManaged(&B, N * N * sizeof(float));
    cudaMallocManaged(&C, N * N * sizeof(float));
    for (int i = 0; i < N * N; i++) {
        A[i] = i % 5;
        B[i] = i % 7;
    }
    tiled<<<dim3(N / TILE, N / TILE), dim3(TILE, TILE)>>>(A, B, C);
    cudaDeviceSynchronize();
    printf("done %g\n", C[0]);
}
