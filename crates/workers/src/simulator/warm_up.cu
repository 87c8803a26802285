// Uses the instructions and the kinds of access that most programs spend their time in.
const int N = 1 << 16;

__device__ unsigned mix(unsigned x) { return (x ^ x >> 15) * 2654435761u | x << 3; }

__global__ void busy(const float *in, float *out, int *bins, int n) {
    __shared__ float tile[16][16];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t, counts[2] = {};
    float sum = 0;
    for (int k = 1; k < 5; k++) {
        tile[t / 16][t % 16] = in[i] * 0.5f - in[mix(i + k) % n];
        __syncthreads();
        if (t % 3 == 0 || t >= 200 - k) sum += tile[t & 15][k] * sum + i / k;
        else counts[k & 1] += (i >> k) - (sum < 1.0f ? t : k * i);
        __syncthreads();
    }
    out[(size_t)i] += sum / 3 + __shfl_down_sync(~0u, sum, 1);
    atomicAdd(&bins[counts[0] & 255], 1);
}

int main() {
    float *in, *out;
    int *bins;
    cudaMallocManaged(&in, N * sizeof(float));
    cudaMallocManaged(&out, N * sizeof(float));
    cudaMallocManaged(&bins, 256 * sizeof(int));
    long long total = 0;
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < N; i++) in[i] = out[i] = bins[i & 255] = i % 17;
        for (int i = 0; i < N; i++) in[i] = i % 5;
        busy<<<N / 256, 256>>>(in, out, bins, N);
        cudaDeviceSynchronize();
        for (int i = 0; i < N; i++) total += (long long)in[i] * (i % 7 + 1);
    }
    return total < 0;
}
