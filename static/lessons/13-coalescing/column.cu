const int width = 32;

// The warp writes column 0, and reads it upside down.
__global__ void column(int *out) {
    __shared__ int tile[32][width];
    int t = threadIdx.x;
    tile[t][0] = t;
    __syncwarp();
    out[t] = tile[31 - t][0];
}

__managed__ int result[32];

int main() {
    column<<<1, 32>>>(result);
    cudaDeviceSynchronize();
}
