// Uses the instructions and the kinds of access that most programs spend their time in.
// `warm_up.rs` defines N.

__device__ unsigned mix(unsigned x) { return (x ^ x >> 15) * 2654435761u | x << 3; }

__global__ void busy(const float *in, float *out, int *bins, int n) {
    __shared__ float tile[16][16];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + t;
    int counts[2] = {};
    float sum = 0;
    for (int k = 1; k < 5; k++) {
        tile[t / 16][t % 16] = in[i] * 0.5f - in[mix(i + k) % n];
        __syncthreads();
        if (t % 3 == 0 || t >= 200 - k) sum += tile[t & 15][k] * sum + i / k;
        else counts[(k + t) & 1] += (i >> k) - (sum < 1.0f ? t : k * i);
        __syncthreads();
    }

    int last;
    for (int left = t % 5; left >= 0; left--) {
        last = left > 2 ? left - t : min(left, t);
        sum += (float)(0.25 * last);
    }
    out[(size_t)i / 16 * 16 + (15 - t % 16)] += sum / 3 + last + __shfl_down_sync(~0u, sum, 1);
    atomicAdd(&bins[counts[0] & 255], 1);
}

int main() {
    float *in, *out;
    int *bins;
    cudaMallocManaged(&in, N * sizeof(float));
    cudaMallocManaged(&out, N * sizeof(float));
    cudaMallocManaged(&bins, 256 * sizeof(int));
    long long total = 0;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < N; i++) in[i] = out[i] = bins[i & 255] = i % 17;
        for (int i = 0; i < N; i++) in[i] = i % 5;
        busy<<<N / 256, 256>>>(in, out, bins, N);
        cudaDeviceSynchronize();
        for (int i = 0; i < N; i++) total += (long long)in[i] * (i % 7 + 1);
    }
    printf("%lld\n", total);
    return 0;
}
