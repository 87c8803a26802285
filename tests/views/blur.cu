#include <cstdio>
#define TILE 16
#define R 2

__global__ void blur(const unsigned char *in, unsigned char *out, int w, int h) {
    __shared__ unsigned char tile[TILE + 2 * R][TILE + 2 * R];
    for (int y = threadIdx.y; y < TILE + 2 * R; y += TILE)
        for (int x = threadIdx.x; x < TILE + 2 * R; x += TILE) {
            int gx = min(max((int)blockIdx.x * TILE + x - R, 0), w - 1);
            int gy = min(max((int)blockIdx.y * TILE + y - R, 0), h - 1);
            tile[y][x] = in[gy * w + gx];
        }
    __syncthreads();
    int sum = 0;
    for (int dy = 0; dy <= 2 * R; dy++)
        for (int dx = 0; dx <= 2 * R; dx++)
            sum += tile[threadIdx.y + dy][threadIdx.x + dx];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    out[y * w + x] = sum / 25;
}

int main() {
    const int w = 96, h = 64;
    unsigned char *in, *out;
    cudaMallocManaged(&in, w * h);
    cudaMallocManaged(&out, w * h);
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            bool inside = (x - 48) * (x - 48) + (y - 32) * (y - 32) < 600;
            in[y * w + x] = inside != ((x / 12 + y / 12) % 2 == 0) ? 230 : 40;
        }
    blur<<<dim3(w / TILE, h / TILE), dim3(TILE, TILE)>>>(in, out, w, h);
    cudaDeviceSynchronize();
    printf("done %d\n", out[0]);
}
