// Each round halves the threads that work.
// The barrier keeps the rounds apart.
#include <cstdio>

__global__ void sum(const int *in, int *total) {
    __shared__ int part[128];
    int t = threadIdx.x;
    part[t] = in[t];
    for (int half = 64; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            part[t] += part[t + half];
    }
    if (t == 0)
        *total = part[0];
}

__managed__ int in[128], total;

int main() {
    for (int i = 0; i < 128; i++)
        in[i] = i + 1;
    sum<<<1, 128>>>(in, &total);
    cudaDeviceSynchronize();
    printf("total: %d\n", total);
}
