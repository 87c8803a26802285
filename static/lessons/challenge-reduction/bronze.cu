__global__ void sum(const int *x, int n, int *total) {
    __shared__ int part[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    part[t] = i < n ? x[i] : 0;
    for (int gap = 128; gap > 0; gap /= 2) {
        __syncthreads();
        if (t < gap)
            part[t] += part[t + gap];
    }
    if (t == 0)
        atomicAdd(total, part[0]);
}

void solve(const int *x, int n, int *total) {
    sum<<<(n + 255) / 256, 256>>>(x, n, total);
}
