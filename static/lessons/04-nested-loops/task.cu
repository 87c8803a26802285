#include <cstdio>

// Replace each value by the smallest a for which
// a * a + b * b is that value, with 1 <= a <= b <= 6.
// If there is none, replace it by 0.
__global__ void search(int *values, int n) {
    for (int i = 0; i < n; i++) {
        int target = values[i], found = 0;
        for (int a = 1; a <= 6; a++) {
            for (int b = a; b <= 6; b++) {
                if (a * a + b * b == target) {
                    found = a;
                    break;
                }
            }
            if (found)
                break;
        }
        values[i] = found;
    }
}

int main() {
    const int n = 64;
    const int blocks = 2;
    const int threads = 32;
    int *values, sum = 0;
    cudaMallocManaged(&values, n * sizeof(int));
    for (int i = 0; i < n; i++)
        values[i] = (i * 7 + 5) % 73;
    search<<<blocks, threads>>>(values, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < n; i++)
        sum += values[i] * (i + 1);
    printf("checksum %d\n", sum);
}
