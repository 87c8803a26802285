#include <cstdlib>

__global__ void convolve(const float *in, const float *mask,
                         float *out, int w, int h) {
}

// out[y][x] is the sum of mask[i][j] * in[y+i-3][x+j-3]
// over a mask of 7 x 7. Outside the image, in is 0.
void solve(const float *in, const float *mask, float *out,
           int w, int h) {
}

// An array of small random numbers, on the GPU.
float *input(int count) {
    float *host = new float[count], *device;
    for (int i = 0; i < count; i++)
        host[i] = rand() % 17 - 8;
    size_t bytes = count * sizeof(float);
    cudaMalloc(&device, bytes);
    cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
    delete[] host;
    return device;
}

int main() {
    const int w = 64;
    const int h = 40;
    float *in = input(w * h), *mask = input(7 * 7), *out;
    cudaMalloc(&out, w * h * sizeof(float));
    solve(in, mask, out, w, h);
    cudaDeviceSynchronize();
}
