// Edit anything: the picture follows as you type.
__global__ void diverge(int *out) {
    __shared__ int cell[128];
    int t = threadIdx.x, v = 0;
    if (t % 4 == 0) {
        v = 100;
    } else {
        for (int i = 0; i < t % 4 + t / 32; i++)
            v += t;
    }
    cell[t] = v;
    __syncthreads();
    out[t] = cell[127 - t];
}

__managed__ int out[128];

int main() {
    diverge<<<1, 128>>>(out);
    cudaDeviceSynchronize();
}
