// Lanes read each other's registers: no shared
// memory, no barrier. Watch v under Variables.
__global__ void warpSum(int *total) {
    int v = threadIdx.x + 1;
    for (int gap = 16; gap > 0; gap /= 2)
        v += __shfl_xor_sync(0xffffffff, v, gap);
    if (threadIdx.x == 0)
        *total = v;
}

__managed__ int total;

int main() {
    warpSum<<<1, 32>>>(&total);
    cudaDeviceSynchronize();
}
