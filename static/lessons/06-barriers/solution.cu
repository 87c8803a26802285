#include <cstdio>

// The cells form a ring. In each round, every cell adds
// what its right neighbour held before that round.
__global__ void ring(int *values, int rounds) {
    __shared__ int cell[256];
    int t = threadIdx.x, right = (t + 1) % blockDim.x;
    cell[t] = values[t];
    for (int r = 0; r < rounds; r++) {
        __syncthreads();
        int neighbour = cell[right];
        __syncthreads();
        cell[t] += neighbour;
    }
    values[t] = cell[t];
}

__managed__ int values[256];

int main() {
    const int threads = 96;
    const int rounds = 6;
    for (int i = 0; i < threads; i++)
        values[i] = i * i % 11;
    ring<<<1, threads>>>(values, rounds);
    cudaDeviceSynchronize();
    int sum = 0;
    for (int i = 0; i < threads; i++)
        sum += values[i] * (i % 7 + 1);
    printf("checksum %d\n", sum);
}
