#include <cstdio>

__managed__ float a[256], c[256];

__global__ void apply() {
    int i = threadIdx.x;
    c[i] = a[i] * a[i] - 1;
}

int main() {
    for (int i = 0; i < 256; i++)
        a[i] = 1 + i / 1000.0f;
    apply<<<1, 256>>>();
    cudaDeviceSynchronize();
    int unequal = 0, far = 0;
    for (int i = 0; i < 256; i++) {
        float host = a[i] * a[i] - 1;
        unequal += c[i] != host;
        far += fabsf(c[i] - host) > 1e-6f;
    }
    printf("%d unequal, %d far apart\n", unequal, far);
}
