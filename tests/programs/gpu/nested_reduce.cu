// Kernels that launch templates, children with shared memory, and a copy.
// nvcc: -rdc=true
#include <cstdio>

template <int STEP> __global__ void fold(int *data, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 2) data[i] += data[i + n / 2] * STEP;
    if (i == 0 && n > 2) fold<STEP><<<(n / 4 + 31) / 32, 32, 0, cudaStreamTailLaunch>>>(data, n / 2);
}

__global__ void visit(const int *edges, int *seen) {
    extern __shared__ int s[];
    s[threadIdx.x] = edges[threadIdx.x];
    __syncthreads();
    atomicAdd(seen, s[blockDim.x - 1 - threadIdx.x]);
}

__global__ void rows(const int *edges, int *seen, int *copy) {
    int degree = threadIdx.x * 3;
    visit<<<1, degree + 1, 4 * (degree + 1), cudaStreamFireAndForget>>>(edges + degree, seen + threadIdx.x);
    cudaError_t e = cudaGetLastError();
    if (e != cudaSuccess) printf("%s\n", cudaGetErrorString(e));
    if (threadIdx.x == 0) {
        cudaMemcpyAsync(copy, edges, 16, cudaMemcpyDeviceToDevice);
    }
}

int main() {
    cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 4096);
    int *m;
    cudaMallocManaged(&m, 4 * 300);
    for (int i = 0; i < 300; i++) m[i] = i < 256 ? i : 0;
    rows<<<1, 6>>>(m, m + 256, m + 270);
    fold<1><<<4, 32>>>(m, 256);
    cudaDeviceSynchronize();
    printf("%d %d %d %d\n", m[0], m[257], m[261], m[273]);
}
