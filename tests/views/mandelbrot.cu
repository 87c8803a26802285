#include <cstdio>

__global__ void mandelbrot(int *rounds, int width, int height) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float cx = -2.1f + 3.0f * (i % width) / width;
    float cy = -1.125f + 2.25f * (i / width) / height;
    float x = 0, y = 0;
    int n = 0;
    while (n < 64 && x * x + y * y < 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        n++;
    }
    rounds[i] = n;
}

int main() {
    int width = 320, height = 240, *rounds;
    cudaMalloc(&rounds, width * height * sizeof(int));
    mandelbrot<<<width * height / 256, 256>>>(rounds, width, height);
    cudaDeviceSynchronize();
    printf("done\n");
}
