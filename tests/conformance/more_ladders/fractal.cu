// Work without memory: the Mandelbrot set, random points, and option prices.
#include "../ladders/ladder.cuh"
const int N = 512;

template <typename T> __global__ void escape(int *out, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    T cr = T(3) * x / N - 2, ci = T(3) * y / N - T(1.5), r = 0, i = 0;
    int n = 0;
    while (n < limit && r * r + i * i < 4) {
        T next = r * r - i * i + cr;
        i = 2 * r * i + ci;
        r = next;
        n++;
    }
    out[y * N + x] = n == limit;
}

__global__ void darts(int *out, int throws) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, hits = 0;
    unsigned state = mix(i) | 1;
    for (int n = 0; n < throws; n++) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        float x = (state & 0xffff) / 65536.0f, y = (state >> 16) / 65536.0f;
        if (x * x + y * y < 1) hits++;
    }
    out[i] = hits / 64;
}

__global__ void collatz(int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, steps = 0;
    for (unsigned long long n = i + 1; n != 1; steps++) n = n % 2 ? 3 * n + 1 : n / 2;
    out[i] = steps;
}

template <typename T> __device__ T normal(T d) {
    T k = 1 / (1 + T(0.2316419) * fabs(d));
    T tail = T(0.39894228) * exp(-d * d / 2) * k * (T(0.3193815) + k * (T(-0.3565638) + k * T(1.781478)));
    return d > 0 ? 1 - tail : tail;
}

template <typename T> __global__ void price(const int *in, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T spot = 20 + in[i], years = 1 + i % 4, root = sqrt(years);
    T d = (log(spot / 30) + T(0.07) * years) / (T(0.3) * root);
    out[i] = spot * normal(d) - 30 * exp(T(-0.02) * years) * normal(d - T(0.3) * root);
}

int main() {
    int *in = numbers<int>(4 * N * N, 30), *out = numbers<int>(4 * N * N, 1);
    escape<float><<<dim3(N / 16, N / 16), dim3(16, 16)>>>(out, 200); show("float", out, N);
    escape<float><<<dim3(1, N), dim3(N, 1)>>>(out, 200); show("rows", out, N);
    escape<double><<<dim3(N / 16, N / 16), dim3(16, 16)>>>(out, 200); show("double", out, N);
    darts<<<264, 256>>>(out, 256); show("darts", out, N);
    collatz<<<256, 256>>>(out); show("collatz", out, N);
    price<float><<<4 * N, N>>>(in, out); show("prices", out, N);
    price<double><<<4 * N, N>>>(in, out); show("double prices", out, N);
}
