// Each load needs the result of the one before.
__global__ void chase(const int *next, int *end) {
    int at = threadIdx.x % 32;
    for (int hop = 0; hop < 16; hop++)
        at = next[at];
    end[blockIdx.x * blockDim.x + threadIdx.x] = at;
}

__managed__ int links[32], ends[4096];

int main() {
    const int blocks = 4;
    const int threads = 32;
    for (int i = 0; i < 32; i++)
        links[i] = (i + 1) % 32;
    chase<<<blocks, threads>>>(links, ends);
    cudaDeviceSynchronize();
}
