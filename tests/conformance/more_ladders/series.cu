// Polynomials, integrals, primes and hashes.
#include "../ladders/ladder.cuh"
const int N = 1 << 17, T = 256;
__constant__ float fixed[24];

__global__ void by_powers(const float *in, const float *factors, float *out, int degree) {
    int i = blockIdx.x * T + threadIdx.x;
    float x = in[i] / 8, sum = 0;
    for (int k = 0; k < degree; k++) sum += factors[k] * powf(x, k);
    out[i] = sum;
}

__global__ void by_horner(const float *in, const float *factors, float *out, int degree) {
    int i = blockIdx.x * T + threadIdx.x;
    float x = in[i] / 8, sum = 0;
    for (int k = degree - 1; k >= 0; k--) sum = sum * x + factors[k];
    out[i] = sum;
}

__global__ void by_constants(const float *in, float *out) {
    int i = blockIdx.x * T + threadIdx.x;
    float x = in[i] / 8, sum = 0;
    for (int k = 23; k >= 0; k--) sum = sum * x + fixed[k];
    out[i] = sum;
}

template <typename R> __global__ void quarter_circle(float *out, int each) {
    int i = blockIdx.x * T + threadIdx.x;
    R sum = 0, width = R(1) / each / N;
    for (int k = 0; k < each; k++) {
        R x = (i * each + k + R(0.5)) * width;
        sum += 4 / (1 + x * x);
    }
    out[i] = sum;
}

__global__ void primes(float *out, int from) {
    int n = from + blockIdx.x * T + threadIdx.x;
    bool is_prime = true;
    for (int d = 2; d * d <= n && is_prime; d++) is_prime = n % d != 0;
    out[n - from] = is_prime;
}

__global__ void hashes(float *out, int rounds) {
    unsigned long long h = blockIdx.x * T + threadIdx.x;
    for (int r = 0; r < rounds; r++) {
        h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9ull;
        h = (h ^ h >> 27) * 0x94d049bb133111ebull + r;
    }
    out[blockIdx.x * T + threadIdx.x] = __popcll(h);
}

__global__ void fourier(const float *in, float *out, int n) {
    int k = blockIdx.x * T + threadIdx.x;
    float re = 0, im = 0;
    for (int j = 0; j < n; j++) {
        float angle = 6.2831853f * (k * j % n) / n;
        re += in[j] * cosf(angle), im += in[j] * sinf(angle);
    }
    out[k] = roundf(sqrtf(re * re + im * im));
}

int main() {
    float *in = numbers<float>(N, 8), *factors = numbers<float>(24, 5), *out = numbers<float>(N, 1);
    cudaMemcpyToSymbol(fixed, factors, sizeof fixed, 0, cudaMemcpyDeviceToDevice);
    by_powers<<<N / T, T>>>(in, factors, out, 24); show("powers", out, N);
    by_horner<<<N / T, T>>>(in, factors, out, 24); show("horner", out, N);
    by_constants<<<N / T, T>>>(in, out); show("constants", out, N);
    quarter_circle<float><<<N / T, T>>>(out, 64); show("float", out, N);
    quarter_circle<double><<<N / T, T>>>(out, 64); show("double", out, N);
    primes<<<N / T, T>>>(out, 100000); show("primes", out, N);
    hashes<<<N / T, T>>>(out, 50); show("hashes", out, N);
    fourier<<<8192 / T, T>>>(in, out, 256); show("fourier", out, 256);
}
