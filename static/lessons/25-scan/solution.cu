__global__ void keep(const int *x, int *out, int n) {
    __shared__ int s[1024];
    int t = threadIdx.x, v = x[t];
    s[t] = v > 0;
    for (int gap = 1; gap < n; gap *= 2) {
        __syncthreads();
        int left = t >= gap ? s[t - gap] : 0;
        __syncthreads();
        s[t] += left;
    }
    if (v > 0)
        out[s[t] - 1] = v;
}
