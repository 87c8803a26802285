#include <cstdlib>

// rgb has h rows of w pixels, of three numbers each.
__global__ void grey(int *rgb, int *out, int w, int h) {
    int x = threadIdx.x, y = threadIdx.y;
    int *p = rgb + 3 * (y * w + x);
    out[y * w + x] = (p[0] + p[1] + p[2]) / 3;
}

void solve(int *rgb, int *out, int w, int h) {
    grey<<<1, dim3(16, 16)>>>(rgb, out, w, h);
}

int main() {
    const int w = 72;
    const int h = 40;
    int *rgb, *out;
    cudaMallocManaged(&rgb, 3 * w * h * sizeof(int));
    cudaMallocManaged(&out, w * h * sizeof(int));
    for (int i = 0; i < 3 * w * h; i++)
        rgb[i] = i / 3 % w * 200 / w + rand() % 56;
    solve(rgb, out, w, h);
    cudaDeviceSynchronize();
}
