#include <cstdlib>

// Copy the positive values of x to the front of out, in
// their order. One block has a thread for each value.
__global__ void keep(const int *x, int *out, int n) {
    __shared__ int count;
    int t = threadIdx.x;
    if (t == 0)
        count = 0;
    __syncthreads();
    if (x[t] > 0)
        out[atomicAdd(&count, 1)] = x[t];
}

int main() {
    const int n = 200;
    int *x, *out;
    cudaMallocManaged(&x, n * sizeof(int));
    cudaMallocManaged(&out, n * sizeof(int));
    for (int i = 0; i < n; i++) {
        x[i] = rand() % 200 - 100;
        out[i] = 0;
    }
    keep<<<1, n>>>(x, out, n);
    cudaDeviceSynchronize();
}
