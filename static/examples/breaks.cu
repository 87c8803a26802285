// Each lane seeks two factors. Those that break wait.
#include <cstdio>
__global__ void factor(int *smaller) {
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
    smaller[threadIdx.x] = found;
}

__managed__ int smaller[32];

int main() {
    factor<<<1, 32>>>(smaller);
    cudaDeviceSynchronize();
    printf("15 = %d x %d\n", smaller[11], 15 / smaller[11]);
}
