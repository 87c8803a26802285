// Divergence-heavy arithmetic: every lane loops a different number of times and branches inside.
#include <cstdio>

__global__ void collatz(int *steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned int x = i + 1;
    int count = 0;
    while (x != 1) {
        if (x % 2 == 0) {
            x = x / 2;
        } else {
            x = 3 * x + 1;
        }
        count++;
    }
    steps[i] = count;
}

int main() {
    const int n = 1 << 16;
    int *steps;
    cudaMallocManaged(&steps, n * sizeof(int));
    collatz<<<n / 128, 128>>>(steps);
    cudaDeviceSynchronize();
    long long sum = 0;
    for (int i = 0; i < n; i++) {
        sum += (long long)steps[i] * (i % 7 + 1);
    }
    printf("%lld\n", sum);
    return 0;
}
