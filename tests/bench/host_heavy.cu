// Host-heavy: random input, and the same three-point blur on the host to check the kernel.
#include <cstdio>
#include <cstdlib>

__global__ void blur(int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = i > 0 && i < n - 1 ? in[i - 1] + in[i] + in[i + 1] : 0;
}

int blurred(const int *in, int i, int n) {
    if (i == 0 || i == n - 1) {
        return 0;
    }
    return in[i - 1] + in[i] + in[i + 1];
}

int main() {
    const int n = 1 << 19;
    int *in, *out;
    cudaMallocManaged(&in, n * sizeof(int));
    cudaMallocManaged(&out, n * sizeof(int));
    for (int i = 0; i < n; i++) {
        in[i] = rand() % 1009;
    }
    blur<<<n / 256, 256>>>(in, out, n);
    cudaDeviceSynchronize();
    long long sum = 0;
    int wrong = 0;
    for (int i = 0; i < n; i++) {
        wrong += out[i] != blurred(in, i, n);
        sum += out[i];
    }
    printf("%lld, %d wrong\n", sum, wrong);
    return 0;
}
