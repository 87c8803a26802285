#include <cstdlib>

__global__ void nearest(const float *points, const float *centres,
                        int *label, int n) {
}

// There are n points and 32 centres, of 16 coordinates
// each. label[i] is the centre that is nearest to point
// i, or the first of those.
void solve(const float *points, const float *centres,
           int *label, int n) {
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
    const int n = 128;
    float *points = input(n * 16), *centres = input(32 * 16);
    int *label;
    cudaMalloc(&label, n * sizeof(int));
    solve(points, centres, label, n);
    cudaDeviceSynchronize();
}
