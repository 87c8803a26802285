// Right:
__global__ void tally(int2 *sales, int n, int *totals, int shops) {
    __shared__ int own[1024];
    for (int j = 0; j < 4; j++) own[4 * threadIdx.x + j] = 0;
    __syncthreads();
    for (int i = blockIdx.x * 1024 + threadIdx.x; i < min(n, (blockIdx.x + 1) * 1024); i += 256) {
        int2 sale = sales[i];
        atomicAdd_block(own + sale.x, sale.y);
    }
    __syncthreads();
    for (int s = threadIdx.x; s < 1024; s += 256)
        if (own[s]) atomicAdd(totals + s, own[s]);
}

// Wrong: cells are wrong
__global__ void tally(int2 *sales, int n, int *totals,
                      int shops) {
    __shared__ int own[1000];
    int t = threadIdx.x, first = blockIdx.x * blockDim.x + t;
    for (int s = t; s < shops; s += blockDim.x)
        own[s] = 0;
    __syncthreads();
    for (int i = first; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[sales[i].x], sales[i].y);
    __syncthreads();
    if (t < shops)
        atomicAdd(&totals[t], own[t]);
}
