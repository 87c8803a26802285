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
    for (int s = t; s < shops; s += blockDim.x)
        atomicAdd(&totals[s], own[s]);
}
