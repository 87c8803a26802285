// Right:
#include <vector>
#define CHECK(call) if ((call) != cudaSuccess) exit(1)
__global__ void add_to(float *a, const float *b, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) a[i] += b[i];
}
static float *managed_copy(const float *from, int n) {
    float *copy;
    CHECK(cudaMallocManaged(&copy, n * sizeof *copy));
    std::vector<float> values(from, from + n);
    for (int i = 0; i < n; i++) copy[i] = values[i];
    return copy;
}
void solve(float *a, float *b, float *c, int n) {
    float *sum = managed_copy(a, n);
    add_to<<<1, 64>>>(sum, managed_copy(b, n), n);
    CHECK(cudaDeviceSynchronize());
    for (int i = 0; i < n; i++) c[i] = sum[i];
}

// Wrong: the GPU does not compute them
__global__ void idle() {}
void solve(float *a, float *b, float *c, int n) {
    idle<<<1, 1>>>();
    for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
}

// Wrong: invalid-launch
__global__ void add(float *a, float *b, float *c, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

void solve(float *a, float *b, float *c, int n) {
    size_t bytes = n * sizeof(float);
    float *d_a, *d_b, *d_c;
    cudaMalloc(&d_a, bytes);
    cudaMalloc(&d_b, bytes);
    cudaMalloc(&d_c, bytes);
    cudaMemcpy(d_a, a, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(d_b, b, bytes, cudaMemcpyHostToDevice);
    add<<<1, n>>>(d_a, d_b, d_c, n);
    cudaMemcpy(c, d_c, bytes, cudaMemcpyDeviceToHost);
    cudaFree(d_a);
    cudaFree(d_b);
    cudaFree(d_c);
}

// Right, in exercise 2:
void solve(float *x, int n, int rounds) {
    float *both;
    cudaMalloc(&both, 2 * n * sizeof(float));
    cudaMemcpy(both, x, n * sizeof(float), cudaMemcpyDefault);
    for (int r = 0; r < rounds; r++)
        smooth<<<n / 64 + 1, 64>>>(both + r % 2 * n, both + (r + 1) % 2 * n, n);
    cudaMemcpy(x, both + rounds % 2 * n, n * sizeof(float), cudaMemcpyDefault);
}

// Wrong, in exercise 2: cells are wrong
void solve(float *x, int n, int rounds) {
    size_t bytes = n * sizeof(float);
    float *in, *out;
    cudaMalloc(&in, bytes);
    cudaMalloc(&out, bytes);
    cudaMemcpy(in, x, bytes, cudaMemcpyHostToDevice);
    for (int r = 0; r < rounds; r++) {
        smooth<<<(n + 255) / 256, 256>>>(in, out, n);
        float *newest = out;
        out = in;
        in = newest;
    }
    cudaMemcpy(x, out, bytes, cudaMemcpyDeviceToHost);
    cudaFree(in);
    cudaFree(out);
}
