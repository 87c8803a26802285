// Right:
__global__ void square(const int *__restrict__ in, int *__restrict__ out, int n) {
    for (int base = threadIdx.x; base < n; base += 8 * blockDim.x) {
        int v[8];
        for (int j = 0; j < 8; j++) v[j] = in[min(base + j * (int)blockDim.x, n - 1)];
        for (int j = 0; j < 8; j++)
            if (base + j * blockDim.x < n) out[base + j * blockDim.x] = v[j] * v[j];
    }
}

// Wrong: cells are wrong
__global__ void square(const int *in, int *out, int n) {
    int step = blockDim.x, i = threadIdx.x;
    for (; i + 3 * step < n; i += 4 * step) {
        int a = in[i];
        int b = in[i + step];
        int c = in[i + 2 * step];
        int d = in[i + 3 * step];
        out[i] = a * a;
        out[i + step] = b * b;
        out[i + 2 * step] = c * c;
        out[i + 3 * step] = d * d;
    }
}
