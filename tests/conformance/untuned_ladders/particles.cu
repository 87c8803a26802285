// Particles and clusters: steps in time, the nearest centre, and sums by cluster.
#include "../ladders/ladder.cuh"
const int N = 1 << 17, CENTRES = 32;
__constant__ float fixed_centres[2 * CENTRES];

template <typename T> __global__ void swing(const float *start, float *out, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T place = start[i], speed = 0;
    for (int step = 0; step < steps; step++) {
        speed -= place * T(0.015625);
        place += speed * T(0.25);
    }
    out[i] = place;
}

__global__ void assign(const float *x, const float *y, const float *centres, int *label, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < count; c++) {
        float dx = x[i] - centres[2 * c], dy = y[i] - centres[2 * c + 1], distance = sqrtf(dx * dx + dy * dy);
        if (distance < least) least = distance, best = c;
    }
    label[i] = best;
}

__global__ void assign_by_constants(const float *x, const float *y, int *label) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < CENTRES; c++) {
        float dx = x[i] - fixed_centres[2 * c], dy = y[i] - fixed_centres[2 * c + 1], square = dx * dx + dy * dy;
        if (square < least) least = square, best = c;
    }
    label[i] = best;
}

__global__ void gather_sums(const float *x, const int *label, float *sums) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&sums[label[i]], x[i]);
}

__global__ void gather_sums_on_chip(const float *x, const int *label, float *sums) {
    __shared__ int own[CENTRES];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (threadIdx.x < CENTRES) own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[label[i]], (int)x[i]);
    __syncthreads();
    if (threadIdx.x < CENTRES) atomicAdd(&sums[threadIdx.x], own[threadIdx.x]);
}

int main() {
    float *x = numbers<float>(N, 100), *y = numbers<float>(N + 1, 100), *centres = numbers<float>(2 * CENTRES, 100), *out = numbers<float>(N, 1);
    float *sums = numbers<float>(CENTRES, 1);
    int *label = numbers<int>(N, 1);
    cudaMemcpyToSymbol(fixed_centres, centres, sizeof fixed_centres, 0, cudaMemcpyDeviceToDevice);
    swing<float><<<N / 256, 256>>>(x, out, 400); show("floats", out, N);
    swing<double><<<N / 256, 256>>>(x, out, 400); show("doubles", out, N);
    assign<<<N / 256, 256>>>(x, y, centres, label, CENTRES); show("assign", label, N);
    assign_by_constants<<<N / 256, 256>>>(x, y, label); show("constants", label, N);
    gather_sums<<<N / 256, 256>>>(x, label, sums); show("sums", sums, CENTRES);
    gather_sums_on_chip<<<N / 256, 256>>>(x, label, sums); show("on chip", sums, CENTRES);
}
