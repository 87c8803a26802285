// A thread computes R x R cells, and a block W x W.
const int R = 4;
const int W = 16 * R;

__global__ void product(float *a, float *b, float *c, int n) {
    __shared__ float as[W][16], bs[16][W];
    int x = threadIdx.x, left = blockIdx.x * W;
    int y = threadIdx.y, top = blockIdx.y * W;
    float sum[R][R] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < W; i += 16) {
            as[y + i][x] = a[(top + y + i) * n + start + x];
            bs[y][x + i] = b[(start + y) * n + left + x + i];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < R; i++)
                for (int j = 0; j < R; j++)
                    sum[i][j] += as[y + 16 * i][k] *
                                 bs[k][x + 16 * j];
        __syncthreads();
    }
    c += (top + y) * n + left + x;
    for (int i = 0; i < R; i++)
        for (int j = 0; j < R; j++)
            c[16 * i * n + 16 * j] = sum[i][j];
}

int main() {
    const int n = 64;
    size_t bytes = n * n * sizeof(float);
    float *a, *b, *c;
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMalloc(&c, bytes);
    cudaMemset(a, 0, bytes);
    cudaMemset(b, 0, bytes);
    dim3 grid(n / W, n / W), block(16, 16);
    product<<<grid, block>>>(a, b, c, n);
    cudaDeviceSynchronize();
}
