// Filters over a 768 x 768 image of bytes.
#include "../ladders/ladder.cuh"
typedef unsigned char Byte;
const int N = 768;

__global__ void sobel(const Byte *in, Byte *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
    const Byte *p = in + y * n + x;
    int across = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
    int down = p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[1 - n];
    out[y * n + x] = min(abs(across) + abs(down), 255);
}

__global__ void box(const Byte *in, Byte *out, int n, int radius) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, sum = 0, count = 0;
    for (int j = y - radius; j <= y + radius; j++)
        for (int i = x - radius; i <= x + radius; i++)
            if (i >= 0 && i < n && j >= 0 && j < n) sum += in[j * n + i], count++;
    out[y * n + x] = sum / count;
}

__global__ void smooth_rows(const Byte *in, Byte *out, int n) {
    __shared__ int row[256 + 8];
    int t = threadIdx.x, x = blockIdx.x * 256 + t;
    const Byte *line = in + blockIdx.y * n;
    row[t + 4] = line[x];
    if (t < 4) {
        row[t] = x >= 4 ? line[x - 4] : 0;
        row[t + 260] = x + 256 < n ? line[x + 256] : 0;
    }
    __syncthreads();
    int sum = 0;
    for (int i = 0; i < 9; i++) sum += row[t + i];
    out[blockIdx.y * n + x] = sum / 9;
}

__global__ void turn(const Byte *in, Byte *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * n + n - 1 - y] = in[y * n + x];
}

__global__ void running_sums(const Byte *in, Byte *out, int n, int along, int across) {
    int line = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int i = 0; i < n; i++) {
        sum += in[line * across + i * along];
        out[line * across + i * along] = sum;
    }
}

int main() {
    Byte *in = numbers<Byte>(N * N, 256), *out = numbers<Byte>(N * N, 1);
    dim3 grid(N / 32, N / 8), block(32, 8);
    sobel<<<grid, block>>>(in, out, N); show("sobel", out, N * N);
    sobel<<<dim3(N, N / 256), dim3(1, 256)>>>(in, out, N); show("by columns", out, N * N);
    box<<<grid, block>>>(in, out, N, 2); show("box", out, N * N);
    smooth_rows<<<dim3(N / 256, N), 256>>>(in, out, N); show("rows", out, N * N);
    turn<<<grid, block>>>(in, out, N); show("turn", out, N * N);
    running_sums<<<N / 64, 64>>>(in, out, N, 1, N); show("along rows", out, N * N);
    running_sums<<<N / 64, 64>>>(in, out, N, N, 1); show("down columns", out, N * N);
}
