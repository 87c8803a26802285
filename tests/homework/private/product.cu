__global__ void product(float (*a)[N], float (*b)[N], float (*c)[N]) {
    __shared__ float left[16][16], right[16][16];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 16 + y, col = blockIdx.x * 16 + x;
    float sum = 0;
    for (int start = 0; start < N; start += 16) {
        left[y][x] = row < N && start + x < N ? a[row][start + x] : 0;
        right[y][x] = col < N && start + y < N ? b[start + y][col] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    if (row < N && col < N) c[row][col] = sum;
}
