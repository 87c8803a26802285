#include <cstdlib>

__global__ void flip(const float *in, float *out, int w, int h) {
}

// in has h rows of w values, and out w rows of h.
void solve(const float *in, float *out, int w, int h) {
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
    const int w = 96;
    const int h = 64;
    float *in = input(w * h), *out;
    cudaMalloc(&out, w * h * sizeof(float));
    solve(in, out, w, h);
    cudaDeviceSynchronize();
}
