#include <cstdio>

__global__ void factor(int *out) {
    int n = threadIdx.x + 4, found = 0;
    for (int a = 2; a <= 3; a++) {
        for (int b = a; b <= 6; b++) {
            if (a * b == n) {
                found = a;
                break;
            }
        }
        if (found)
            break;
    }
    out[threadIdx.x] = found;
}

__managed__ int out[32];

int main() {
    factor<<<1, 32>>>(out);
    cudaDeviceSynchronize();
    printf("15 = %d x %d\n", out[11], 15 / out[11]);
}
