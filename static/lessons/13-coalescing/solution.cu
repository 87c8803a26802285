#include <stdio.h>

// in has h rows of w values, and out w rows of h.
__global__ void flip(const int *in, int *out, int w, int h) {
    __shared__ int tile[32][33];
    int x = threadIdx.x, left = blockIdx.x * 32;
    int y = threadIdx.y, top = blockIdx.y * 32;
    if (left + x < w && top + y < h)
        tile[y][x] = in[(top + y) * w + left + x];
    __syncthreads();
    if (left + y < w && top + x < h)
        out[(left + y) * h + top + x] = tile[x][y];
}

int main() {
    const int w = 64;
    const int h = 64;
    int *in, *out, sum = 0;
    cudaMallocManaged(&in, w * h * sizeof(int));
    cudaMallocManaged(&out, w * h * sizeof(int));
    for (int i = 0; i < w * h; i++)
        in[i] = i % 101;
    dim3 grid((w + 31) / 32, (h + 31) / 32);
    flip<<<grid, dim3(32, 32)>>>(in, out, w, h);
    cudaDeviceSynchronize();
    for (int i = 0; i < w * h; i++)
        sum += out[i] * (i % 97);
    printf("checksum %d\n", sum);
}
