// Products and distances: accumulating in memory, in doubles, in large register tiles, and with spills.
#include "../ladders/ladder.cuh"
const int N = 256, POINTS = 1 << 16, DIMS = 8, CENTRES = 16;
#define XY int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y

__global__ void in_memory(const float *a, const float *b, float *c, int n) {
    XY;
    for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
}

__global__ void in_memory_restrict(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, int n) {
    XY;
    for (int k = 0; k < n; k++) c[y * n + x] += a[y * n + k] * b[k * n + x];
}

__global__ void guarded_tiles(const double *a, const double *b, double *c, int n) {
    __shared__ double as[16][16], bs[16][16];
    XY;
    double sum = 0;
    for (int tile = 0; tile < (n + 15) / 16; tile++) {
        as[threadIdx.y][threadIdx.x] = y < n && tile * 16 + threadIdx.x < n ? a[y * n + tile * 16 + threadIdx.x] : 0;
        bs[threadIdx.y][threadIdx.x] = x < n && tile * 16 + threadIdx.y < n ? b[(tile * 16 + threadIdx.y) * n + x] : 0;
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += as[threadIdx.y][k] * bs[k][threadIdx.x];
        __syncthreads();
    }
    if (x < n && y < n) c[y * n + x] = sum;
}

template <int BLOCKS> __global__ void __launch_bounds__(256, BLOCKS) eight_by_eight(const float *a, const float *b, float *c, int depth) {
    __shared__ float as[8][128], bs[8][128];
    int t = threadIdx.x, x = t % 16, y = t / 16;
    float sum[8][8] = {}, left[8], top[8];
    for (int from = 0; from < depth; from += 8) {
        for (int i = t; i < 1024; i += 256) {
            as[i / 128][i % 128] = a[(from + i / 128) * N + i % 128];
            bs[i / 128][i % 128] = b[(from + i / 128) * N + i % 128];
        }
        __syncthreads();
        for (int k = 0; k < 8; k++) {
            for (int i = 0; i < 8; i++) left[i] = as[k][y * 8 + i], top[i] = bs[k][x + 16 * i];
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++) sum[i][j] += left[i] * top[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) c[(blockIdx.x * 128 + y * 8 + i) * 128 + x + 16 * j] = sum[i][j];
}

__global__ void nearest(const float *points, const float *centres, float *out, int dims, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < count; c++) {
        float square = 0;
        for (int d = 0; d < dims; d++) {
            float apart = points[i * dims + d] - centres[c * dims + d];
            square += apart * apart;
        }
        if (square < least) least = square, best = c;
    }
    out[i] = best;
}

__constant__ float fixed_centres[CENTRES][DIMS];

__global__ void nearest_fixed(const float *points, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < CENTRES; c++) {
        float square = 0;
        for (int d = 0; d < DIMS; d++) {
            float apart = points[d * POINTS + i] - fixed_centres[c][d];
            square += apart * apart;
        }
        if (square < least) least = square, best = c;
    }
    out[i] = best;
}

int main() {
    float *a = numbers<float>(POINTS * DIMS, 5), *b = numbers<float>(N * N, 7), *c = numbers<float>(132 << 14, 1);
    double *wide = numbers<double>(N * N, 5), *wide_out = numbers<double>(N * N, 1);
    dim3 grid(N / 16, N / 16), block(16, 16);
    in_memory<<<grid, block>>>(a, b, c, N); show("in memory", c, N * N);
    in_memory_restrict<<<grid, block>>>(a, b, c, N); show("restrict", c, N * N);
    guarded_tiles<<<grid, block>>>(wide, wide, wide_out, N); show("doubles", wide_out, N * N);
    eight_by_eight<1><<<132, 256>>>(a, b, c, 64); show("registers", c, N * N);
    eight_by_eight<4><<<132, 256>>>(a, b, c, 64); show("spilled", c, N * N);
    cudaMemcpyToSymbol(fixed_centres, b, sizeof fixed_centres, 0, cudaMemcpyDeviceToDevice);
    nearest<<<POINTS / 128, 128>>>(a, b, c, DIMS, CENTRES); show("nearest", c, POINTS);
    nearest_fixed<<<POINTS / 128, 128>>>(a, c); show("fixed", c, POINTS);
}
