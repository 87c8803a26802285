__global__ void pick(const int *in, int *out,
                     int first, int stride) {
    int t = threadIdx.x;
    out[t] = in[first + t * stride];
}

int main() {
    int *in, *out;
    cudaMalloc(&in, 256 * sizeof(int));
    cudaMalloc(&out, 32 * sizeof(int));
    cudaMemset(in, 0, 256 * sizeof(int));
    pick<<<1, 32>>>(in, out, 0, 1);   // forwards
    pick<<<1, 32>>>(in, out, 31, -1); // backwards
    pick<<<1, 32>>>(in, out, 0, 8);   // every eighth
    cudaDeviceSynchronize();
}
