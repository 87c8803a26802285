// Right:
__global__ void treat(int *values, int n) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= n)
        return;
    int odds = n / 2;
    int i = t < odds ? 2 * t + 1 : 2 * (t - odds);
    int v = values[i];
    if (i % 2 == 0) {
        for (int r = 0; r < 12; r++)
            v = (v * v + r) % 1009;
    } else {
        for (int r = 0; r < 16; r++)
            v = (v * 5 + v / 8) % 1013;
    }
    values[i] = v;
}

// Wrong: simd_efficiency
__global__ void treat(int *values, int n) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= n)
        return;
    int evens = (n + 1) / 2;
    int i = t;
    int v = values[i];
    if (i % 2 == 0) {
        for (int r = 0; r < 12; r++)
            v = (v * v + r) % 1009;
    } else {
        for (int r = 0; r < 16; r++)
            v = (v * 5 + v / 8) % 1013;
    }
    values[i] = v;
}
