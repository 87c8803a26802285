#include <cstdio>

// Copy the multiples of 3 to the front of out, in any
// order, and leave their number in *count.
__global__ void keep(int *in, int *out, int *count, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && in[i] % 3 == 0) {
        out[*count] = in[i];
        *count += 1;
    }
}

__managed__ int in[1024], out[1024], count;

int main() {
    const int n = 256;
    const int threads = 64;
    for (int i = 0; i < n; i++)
        in[i] = i * i % 101 + 1;
    int blocks = (n + threads - 1) / threads, sum = 0;
    keep<<<blocks, threads>>>(in, out, &count, n);
    cudaDeviceSynchronize();
    for (int i = 0; i < count; i++)
        sum += out[i];
    printf("kept %d, sum %d\n", count, sum);
}
