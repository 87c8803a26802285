// Right:
__global__ void keep(const int *x, int *out, int n) {
    __shared__ int counts[32];
    int t = threadIdx.x, warp = t / 32, lanes = min(32, n - 32 * warp);
    unsigned kept = __ballot_sync(0xffffffffu >> (32 - lanes), x[t] > 0);
    if (t % 32 == 0) counts[warp] = __popc(kept);
    __syncthreads();
    int place = __popc(kept & ((1u << t % 32) - 1));
    for (int before = 0; before < warp; before++) place += counts[before];
    if (x[t] > 0) out[place] = x[t];
}

// Wrong: warp_instructions
__global__ void keep(const int *x, int *out, int n) {
    int place = 0;
    for (int i = 0; i < threadIdx.x; i++) place += x[i] > 0;
    if (x[threadIdx.x] > 0) out[place] = x[threadIdx.x];
}
