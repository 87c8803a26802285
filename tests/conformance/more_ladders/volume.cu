// A seven-point stencil on a cube of 128, and the game of life on a square of 1,024.
#include "../ladders/ladder.cuh"
const int N = 128, SIDE = 1024;
#define AT(x, y, z) (((z) * N + (y)) * N + (x))

__global__ void thread_a_cell(const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x < 1 || y < 1 || z < 1 || x > N - 2 || y > N - 2 || z > N - 2) return;
    out[AT(x, y, z)] = in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] + in[AT(x, y + 1, z)]
        + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)] - 2 * in[AT(x, y, z)];
}

__global__ void marching(const float *in, float *out, int depth) {
    __shared__ float plane[10][34];
    int tx = threadIdx.x, ty = threadIdx.y, x = blockIdx.x * 32 + tx, y = blockIdx.y * 8 + ty, from = blockIdx.z * depth;
    float behind = in[AT(x, y, max(from - 1, 0))], here = in[AT(x, y, from)];
    for (int z = from; z < from + depth; z++) {
        float ahead = in[AT(x, y, min(z + 1, N - 1))];
        __syncthreads();
        plane[ty + 1][tx + 1] = here;
        if (tx == 0) plane[ty + 1][0] = x > 0 ? in[AT(x - 1, y, z)] : 0;
        if (tx == 31) plane[ty + 1][33] = x < N - 1 ? in[AT(x + 1, y, z)] : 0;
        if (ty == 0) plane[0][tx + 1] = y > 0 ? in[AT(x, y - 1, z)] : 0;
        if (ty == 7) plane[9][tx + 1] = y < N - 1 ? in[AT(x, y + 1, z)] : 0;
        __syncthreads();
        out[AT(x, y, z)] = plane[ty + 1][tx] + plane[ty + 1][tx + 2] + plane[ty][tx + 1] + plane[ty + 2][tx + 1] + behind + ahead - 2 * here;
        behind = here, here = ahead;
    }
}

__global__ void life(const char *in, char *out, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, around = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++)
            if (i || j) around += in[(y + j + n) % n * n + (x + i + n) % n];
    out[y * n + x] = around == 3 || (around == 2 && in[y * n + x]);
}

__global__ void life_by_masks(const char *in, char *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, around = 0;
    for (int j = -1; j <= 1; j++)
        for (int i = -1; i <= 1; i++) around += in[((y + j) & (SIDE - 1)) * SIDE + ((x + i) & (SIDE - 1))];
    out[y * SIDE + x] = around == 3 || (around == 4 && in[y * SIDE + x]);
}

int main() {
    float *in = numbers<float>(N * N * N, 9), *out = numbers<float>(N * N * N, 1);
    char *cells = numbers<char>(SIDE * SIDE, 2), *next = numbers<char>(SIDE * SIDE, 1);
    thread_a_cell<<<dim3(N / 8, N / 8, N / 8), dim3(8, 8, 8)>>>(in, out); show("cubes", out + N * N, N * N);
    thread_a_cell<<<dim3(1, N / 2, N), dim3(N, 2, 1)>>>(in, out); show("rows", out + N * N, N * N);
    thread_a_cell<<<dim3(N / 2, N / 8, N / 16), dim3(2, 8, 16)>>>(in, out); show("towers", out + N * N, N * N);
    marching<<<dim3(N / 32, N / 8, 1), dim3(32, 8)>>>(in, out, N); show("whole depth", out, N * N);
    marching<<<dim3(N / 32, N / 8, 8), dim3(32, 8)>>>(in, out, N / 8); show("slabs", out, N * N);
    life<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(cells, next, SIDE); show("life", next, SIDE);
    life_by_masks<<<dim3(SIDE / 32, SIDE / 8), dim3(32, 8)>>>(cells, next); show("masks", next, SIDE);
}
