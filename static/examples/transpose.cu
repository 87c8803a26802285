// The tile makes both global accesses coalesced, but
// a column of it lies in one bank. Try tile[32][33].
__global__ void transpose(const int *in, int *out) {
    __shared__ int tile[32][32];
    int x = threadIdx.x, y = threadIdx.y;
    tile[y][x] = in[y * 32 + x];
    __syncthreads();
    out[y * 32 + x] = tile[x][y];
}

__managed__ int in[32 * 32], out[32 * 32];

int main() {
    for (int i = 0; i < 32 * 32; i++)
        in[i] = i;
    transpose<<<1, dim3(32, 32)>>>(in, out);
    cudaDeviceSynchronize();
}
