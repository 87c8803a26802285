#include <cstdio>

__global__ void factor(int *hits, int n) {
    int found = 0;
    for (int a = 2; a <= 3; a++) {
        for (int b = a; b <= 6; b++) {
            if (a * b == n) {
                found = a;
                *hits += 1;
                break;
            }
        }
        if (found)
            break;
    }
}

__managed__ int hits;

int main() {
    factor<<<4, 64>>>(&hits, 15);
    cudaDeviceSynchronize();
    printf("hits: %d\n", hits);
}
