// Which products nvcc fuses with a sum. Each line is a checksum of 32 results, to the last bit.
#include <cstdio>
#include <cstdlib>

__host__ __device__ float residue(float a, float b, float rounded) { return a * b - rounded; }

#define CASES(F) \
    F(0, r = a * b + c) \
    F(1, r = c - a * b) \
    F(2, r = a * b + c * d) \
    F(3, r = c * d + a * b) \
    F(4, r = c * d - a * b) \
    F(5, r = -a * b + c * d) \
    F(6, r = (a + b) * c + c * d) \
    F(7, r = a * a + b * b + c * c) \
    F(8, r = a * b - a * b) \
    F(9, float t = a * b; r = t + c) \
    F(10, float t = a * b; r = t + c; other = t) \
    F(11, float t = a * b; r = t + c; other = d - t) \
    F(12, float t = a * b; r = t + c * d; other = t) \
    F(13, float t = a * b; a = d; r = c; for (int i = 0; i < n; i++) r = r * a - t) \
    F(14, a *= b; a += c; r = a) \
    F(15, r = c; for (int i = 0; i < n; i++) r += in[i] * in[threadIdx.x]) \
    F(16, r = __fmul_rn(a, b) + c) \
    F(17, r = __fadd_rn(a * b, c)) \
    F(18, r = a / 2 + c * d) \
    F(19, r = 0.3f * a - 0.7f * b) \
    F(20, float x = 1.1f; float y = 1.3f; r = (x * y - 1.43f) * a) \
    F(21, double wide = (a * 0.1) * b + c; r = wide - (float)wide) \
    F(22, r = residue(a, b, __fmul_rn(a, b))) \
    F(23, float t = a * b; r = t > 1 ? t + c : d)
#define KERNEL(number, ...) \
    __global__ void case##number(const float *in, float *out, int n) { \
        float a = in[threadIdx.x], b = in[threadIdx.x + 32], c = in[threadIdx.x + 64], d = in[threadIdx.x + 96]; \
        float r, other = 0; \
        __VA_ARGS__; \
        out[threadIdx.x] = r; \
        out[threadIdx.x + 32] = other; \
    }
CASES(KERNEL)

void show(const char *text, const float *out) {
    cudaDeviceSynchronize();
    unsigned sum = 0;
    for (int i = 0; i < 64; i++) sum = sum * 31 + ((const unsigned *)out)[i];
    printf("%08x %s\n", sum, text);
}

int main() {
    float *in, *out;
    cudaMallocManaged(&in, 128 * sizeof(float));
    cudaMallocManaged(&out, 64 * sizeof(float));
    for (int i = 0; i < 128; i++) in[i] = rand() / 1e9f + 0.1f;
#define RUN(number, ...) case##number<<<1, 32>>>(in, out, 5); show(#__VA_ARGS__, out);
    CASES(RUN)
    printf("on the host: %g\n", residue(in[0], in[1], in[0] * in[1]));
}
