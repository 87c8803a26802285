// Right:
__global__ void sum(const int *x, int n, int *total) {
    int v = 0;
    for (int i = blockIdx.x * 512 + threadIdx.x; i < n; i += 512 * gridDim.x) v += x[i];
    v = __reduce_add_sync(0xffffffff, v);
    if (threadIdx.x % 32 == 0) atomicAdd(total, v);
}
void solve(const int *x, int n, int *total) { sum<<<16, 512>>>(x, n, total); }

// Wrong: copied_bytes
__global__ void store(int *total, int sum) { *total = sum; }
void solve(const int *x, int n, int *total) {
    int *host = new int[n], sum = 0;
    cudaMemcpy(host, x, n * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++) sum += host[i];
    store<<<1, 1>>>(total, sum);
}
