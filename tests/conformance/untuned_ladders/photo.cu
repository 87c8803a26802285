// Filters on a photograph that is too large for L2.
#include "../ladders/ladder.cuh"
const int WIDTH = 4096, HEIGHT = 2560;

__global__ void brighten(const float *in, float *out) {
    int at = blockIdx.x * blockDim.x + threadIdx.x;
    out[at] = fminf(in[at] * 1.5f, 8.0f);
}

__global__ void emboss(const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int at = y * WIDTH + x;
    if (x > 0 && y > 0 && x < WIDTH - 1 && y < HEIGHT - 1)
        out[at] = in[at] + in[at + WIDTH + 1] - in[at - WIDTH - 1];
}

__global__ void halve(const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    const float *corner = in + 2 * y * WIDTH + 2 * x;
    out[y * (WIDTH / 2) + x] = corner[0] + corner[1] + corner[WIDTH] + corner[WIDTH + 1];
}

__global__ void rotate(const float *in, float *out) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * HEIGHT + x] = in[(HEIGHT - 1 - x) * WIDTH + y];
}

int main() {
    float *in = numbers<float>(WIDTH * HEIGHT, 9), *out = numbers<float>(WIDTH * HEIGHT, 1);
    brighten<<<WIDTH * HEIGHT / 256, 256>>>(in, out); show("brighten", out, 8192);
    emboss<<<dim3(WIDTH / 8, HEIGHT / 32), dim3(8, 32)>>>(in, out); show("tall", out, 8192);
    emboss<<<dim3(WIDTH / 16, HEIGHT / 16), dim3(16, 16)>>>(in, out); show("square", out, 8192);
    emboss<<<dim3(WIDTH / 128, HEIGHT / 2), dim3(128, 2)>>>(in, out); show("wide", out, 8192);
    halve<<<dim3(WIDTH / 64, HEIGHT / 16), dim3(32, 8)>>>(in, out); show("halve", out, 8192);
    rotate<<<dim3(HEIGHT / 32, WIDTH / 8), dim3(32, 8)>>>(in, out); show("rotate", out, 8192);
}
