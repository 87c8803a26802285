// Streams and gathers over 128 MB, and then over sizes around that of L2.
#include "../ladders/ladder.cuh"
const int N = 1 << 25;

__global__ void fill_quads(int4 *data) { data[blockIdx.x * 1024 + threadIdx.x] = make_int4(0, 0, 0, 0); }
__global__ void write_all(int4 *data) { data[blockIdx.x * 1024 + threadIdx.x] = make_int4(0, 0, 0, 0); }

__global__ void read_all(const int4 *data, int *out) {
    int i = blockIdx.x * 2048 + threadIdx.x;
    int4 a = data[i], b = data[i + 1024];
    if (a.x + a.y + a.z + a.w + b.x + b.y + b.z + b.w) *out = 1;
}

__global__ void read_some(const int *data, int *out, int stride) {
    if (data[(blockIdx.x * 1024 + threadIdx.x) * stride]) *out = 1;
}

__global__ void write_some(int *data, int stride) { data[(blockIdx.x * 1024 + threadIdx.x) * stride] = 0; }
__global__ void gather(const int *data, int *out) { if (data[mix(blockIdx.x * 1024 + threadIdx.x) % N]) *out = 1; }
__global__ void scatter(int *data) { data[mix(blockIdx.x * 1024 + threadIdx.x + 5) % N] = 0; }

int main() {
    int *data, *out = numbers<int>(1, 1);
    cudaMalloc(&data, N * sizeof(int));
    fill_quads<<<N / 4096, 1024>>>((int4 *)data);
    write_all<<<N / 4096, 1024>>>((int4 *)data);
    for (int again = 0; again < 2; again++) read_all<<<N / 8192, 1024>>>((int4 *)data, out);
    for (int stride : {8, 16, 32, 64}) read_some<<<N / 1024 / stride, 1024>>>(data, out, stride);
    gather<<<2048, 1024>>>(data, out);
    for (int stride : {8, 32}) write_some<<<N / 1024 / stride, 1024>>>(data, stride);
    scatter<<<2048, 1024>>>(data);
    for (int megabytes : {16, 24, 32, 40, 48, 64})
        for (int again = 0; again < 3; again++) read_all<<<megabytes * 32, 1024>>>((int4 *)data, out);
    show("done", out, 1);
}
