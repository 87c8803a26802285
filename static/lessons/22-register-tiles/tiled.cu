const int T = 16;

__global__ void product(float *a, float *b, float *c, int n) {
    __shared__ float as[T][T], bs[T][T];
    int x = threadIdx.x, col = blockIdx.x * T + x;
    int y = threadIdx.y, row = blockIdx.y * T + y;
    float sum = 0;
    for (int start = 0; start < n; start += T) {
        as[y][x] = a[row * n + start + x];
        bs[y][x] = b[(start + y) * n + col];
        __syncthreads();
        for (int k = 0; k < T; k++)
            sum += as[y][k] * bs[k][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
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
    dim3 grid(n / T, n / T), block(T, T);
    product<<<grid, block>>>(a, b, c, n);
    cudaDeviceSynchronize();
}
