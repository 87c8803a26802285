__global__ void paths(int *out, int group) {
    int t = threadIdx.x, v = t;
    if (t / group % 2 == 0) {
        for (int r = 0; r < 32; r++)
            v = (v * v + r) & 1023;
    } else {
        for (int r = 0; r < 32; r++)
            v = (v * v - r) & 511;
    }
    out[t] = v;
}

__managed__ int out[64];

int main() {
    paths<<<1, 64>>>(out, 32);
    paths<<<1, 64>>>(out, 1);
    cudaDeviceSynchronize();
}
