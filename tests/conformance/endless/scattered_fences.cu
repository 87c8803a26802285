// Never run this on a GPU. Threads meet at random among 65,536 flags, and each learns of them all.
__device__ unsigned flags[1 << 16];

__global__ void gossip() {
    unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    for (;;) {
        x = x * 1664525u + 1013904223u;
        atomicAdd(&flags[x >> 16], 1);
        __threadfence();
    }
}

int main() {
    gossip<<<16, 256>>>();
    cudaDeviceSynchronize();
}
