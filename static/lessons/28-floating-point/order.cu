#include <cstdio>

const int n = 16384;
__managed__ float x[n], total;

__global__ void sum() {
    __shared__ float s[256];
    int t = threadIdx.x;
    s[t] = 0;
    for (int i = t; i < n; i += 256)
        s[t] += x[i];
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            s[t] += s[t + gap];
    }
    if (t == 0)
        total = s[0];
}

int main() {
    float in_order = 0;
    for (int i = 0; i < n; i++) {
        x[i] = 0.1f;
        in_order += x[i];
    }
    sum<<<1, 256>>>();
    cudaDeviceSynchronize();
    printf("host %.4f GPU %.4f\n", in_order, total);
}
