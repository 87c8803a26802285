// 20 threads fill only part of a warp, and the
// last 8 of them have no element to work on.
#include <cstdio>

__global__ void square(int *values, int n) {
    int i = threadIdx.x;
    if (i >= n)
        return;
    int v = values[i];
    values[i] = v * v;
}

__managed__ int values[12];

int main() {
    for (int i = 0; i < 12; i++)
        values[i] = i + 1;
    square<<<1, 20>>>(values, 12);
    cudaDeviceSynchronize();
    printf("last: %d\n", values[11]);
}
